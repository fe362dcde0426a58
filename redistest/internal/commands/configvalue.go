package commands

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/footfall/footfall/redistest/internal/redisinfo"
	"github.com/footfall/footfall/redistest/internal/resp"
	"github.com/footfall/footfall/redistest/internal/session"
)

// parseSetting checks a value, and returns it as CONFIG GET will give it.
func parseSetting(s redisinfo.Setting, text string) (string, error) {
	switch {
	case s.Name == eventsSetting:
		return normalizeEvents(text)
	case s.Kind == redisinfo.Int || s.Kind == redisinfo.Memory:
		return parseNumberSetting(s, text)
	case s.Kind == redisinfo.Bool:
		if answer := lower(text); answer == "yes" || answer == "no" {
			return answer, nil
		}
		return "", errors.New("argument must be 'yes' or 'no'")
	case s.Kind == redisinfo.Enum:
		i := slices.IndexFunc(s.Choices, func(choice string) bool { return lower(choice) == lower(text) })
		if i < 0 {
			return "", errors.New("argument(s) must be one of the following: " + strings.Join(s.Choices, ", "))
		}
		return s.Choices[i], nil
	}
	return text, nil
}

func parseNumberSetting(s redisinfo.Setting, text string) (string, error) {
	parse, malformed := resp.ParseInt, "argument couldn't be parsed into an integer"
	if s.Kind == redisinfo.Memory {
		parse, malformed = parseMemory, "argument must be a memory value"
	}
	n, ok := parse(text)
	if !ok {
		return "", errors.New(malformed)
	}
	if n < s.Min || n > s.Max {
		return "", fmt.Errorf("argument must be between %d and %d inclusive", s.Min, s.Max)
	}
	return strconv.FormatInt(n, 10), nil
}

// parseMemory parses a size such as 3000 or 2kb. As in Redis, it may wrap.
func parseMemory(s string) (int64, bool) {
	units := map[string]int64{"": 1, "b": 1, "k": 1e3, "kb": 1 << 10, "m": 1e6, "mb": 1 << 20, "g": 1e9, "gb": 1 << 30}
	suffix := strings.TrimLeft(s, "0123456789")
	n, _ := strconv.ParseUint("0"+strings.TrimSuffix(s, suffix), 10, 64) // out of range, it saturates
	unit, ok := units[lower(suffix)]
	return int64(n) * unit, ok
}

// The letters of notify-keyspace-events, in the order that Redis prints them.
const (
	classLetters = "g$lshzxetdanocm" // letter i is the keyspace.Class 1<<i
	usualLetters = "g$lshzxetda"     // what A stands for
	eventLetters = usualLetters + "nocKEmSTIV"
)

func parseEvents(text string) (events session.Events, ok bool) {
	for _, letter := range strings.ReplaceAll(cString(text), "A", usualLetters) {
		switch i := strings.IndexRune(classLetters, letter); {
		case i >= 0:
			events.Classes |= 1 << i
		case letter == 'K':
			events.ByKey = true
		case letter == 'E':
			events.ByEvent = true
		case letter == 'S':
			events.FieldsByKey = true
		case letter == 'T':
			events.FieldsByEvent = true
		case letter == 'I':
			events.ByField = true
		case letter == 'V':
			events.FieldsByKeyAndEvent = true
		default:
			return events, false
		}
	}
	return events, true
}

// normalizeEvents returns each letter of a valid setting once, and in order.
func normalizeEvents(text string) (string, error) {
	if _, ok := parseEvents(text); !ok {
		return "", replyError("Invalid event class character. Use 'Ag$lshzxeKEtmdnocaSTIV'.")
	}
	given := strings.ReplaceAll(cString(text), "A", usualLetters)
	letters := slices.DeleteFunc([]rune(eventLetters), func(letter rune) bool { return !strings.ContainsRune(given, letter) })
	return string(letters), nil
}

// printEvents shortens what normalizeEvents returned. Beside an A, Redis does
// not print n, o or c, though they are in effect.
func printEvents(letters string) string {
	if rest, ok := strings.CutPrefix(letters, usualLetters); ok {
		return "A" + strings.TrimLeft(rest, "noc")
	}
	return letters
}
