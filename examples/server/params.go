package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"net/http"
	"net/url"
	"strconv"

	"github.com/footfall/footfall"
	"github.com/footfall/footfall/civil"
	"github.com/footfall/footfall/geo"
	"github.com/footfall/footfall/hll/uv"
)

var errParam = errors.New("bad parameter")

// params holds a request's parameters, and the first fault found in them.
type params struct {
	values url.Values
	hint   string // how to send parameters, if the request may have done it wrong
	err    error
}

func (p *params) fail(name string, cause error) {
	if p.err == nil && cause != nil {
		p.err = fmt.Errorf("%w %s: %w", errParam, name, cause)
	}
}

func required[T any](p *params, name string, parse func(string) (T, error)) T {
	if p.values.Get(name) == "" {
		p.fail(name, errors.New("it is missing"+p.hint))
	}
	v, err := parse(p.values.Get(name))
	p.fail(name, err)
	return v
}

func optional[T any](p *params, name string, fallback T, parse func(string) (T, error)) T {
	if p.values.Get(name) == "" {
		return fallback
	}
	return required(p, name, parse)
}

func parseFloat(s string) (float64, error) {
	f, err := strconv.ParseFloat(s, 64)
	if err != nil {
		return 0, fmt.Errorf("%.40q is not a number", s)
	}
	return f, nil
}

func parseLimit(s string) (int, error) {
	n, err := strconv.Atoi(s)
	if err != nil || n < 1 || n > maxPage {
		return 0, fmt.Errorf("%.40q is not a whole number from 1 to %d", s, maxPage)
	}
	return n, nil
}

func parseDevice(s string) (int64, error) {
	const maxDevice = 100_000_000 // which bounds the bitmap at 12 MB
	n, err := strconv.ParseInt(s, 10, 64)
	if err != nil || n < 0 || n > maxDevice {
		return 0, fmt.Errorf("%.40q is not a whole number from 0 to %d", s, maxDevice)
	}
	return n, nil
}

func parseBool(s string) (bool, error) {
	b, err := strconv.ParseBool(s)
	if err != nil {
		return false, fmt.Errorf("%.40q is not true or false", s)
	}
	return b, nil
}

func parseUser(s string) (string, error) {
	const maxUser = 200
	if len(s) > maxUser {
		return "", fmt.Errorf("it is over %d bytes", maxUser)
	}
	return s, nil
}

func (a *app) parseShop(id string) (string, error) {
	if !a.isShop[id] {
		return "", fmt.Errorf("there is no shop %.40q", id)
	}
	return id, nil
}

// serve makes a handler that answers with job's result, or its error, as JSON.
func serve[T any](job func(context.Context, *params) (T, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		p := new(params)
		// The Content-Type is no guide: curl -d labels JSON as a form.
		if r.ContentLength != 0 {
			p.hint = "; send parameters in the URL or as URL-encoded form fields, not as JSON or multipart"
		}
		err := r.ParseForm()
		if tooLarge, ok := errors.AsType[*http.MaxBytesError](err); ok {
			writeJSON(w, http.StatusRequestEntityTooLarge, errorReply{fmt.Sprintf("the body is over %d bytes", tooLarge.Limit)})
			return
		}
		if err != nil {
			p.fail("list", fmt.Errorf("%w%s", err, p.hint))
		}
		p.values = r.Form
		result, err := job(r.Context(), p)
		switch {
		case err == nil:
			writeJSON(w, http.StatusOK, result)
		case errors.Is(err, errParam), errors.Is(err, geo.ErrQuery),
			errors.Is(err, civil.ErrDate), errors.Is(err, civil.ErrRange), errors.Is(err, uv.ErrExpired):
			writeJSON(w, http.StatusBadRequest, errorReply{err.Error()})
		case errors.Is(err, footfall.ErrReadOnly):
			w.Header().Set("Retry-After", "1")
			writeJSON(w, http.StatusServiceUnavailable, errorReply{"this copy is waiting to take over"})
		default:
			log.Printf("%s: %v", r.Pattern, err)
			writeJSON(w, http.StatusInternalServerError, errorReply{"the store failed"})
		}
	}
}

type errorReply struct {
	Error string `json:"error"`
}

func writeJSON(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // it fails only if the client has gone
}
