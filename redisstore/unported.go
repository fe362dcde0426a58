package redisstore

import "github.com/footfall/footfall/internal/engine"

// These kinds have no operations yet.

func (fleetKeys) plan(*step, engine.Op) bool  { return false }
func (streamKeys) plan(*step, engine.Op) bool { return false }
