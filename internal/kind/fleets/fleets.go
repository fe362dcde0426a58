// Package fleets is a kind of value.
package fleets

import "github.com/footfall/footfall/internal/engine"

// Kind is this kind, for an engine.
var Kind = &engine.Kind{Letter: 'f', Name: "fleet"}

// A Reader is a home, as this kind's reads need it.
type Reader interface{}

// Local returns the Reader of an engine.
func Local(e *engine.Engine) Reader { return e }
