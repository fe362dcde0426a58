package redisstore

import "github.com/footfall/footfall/internal/engine"

// These kinds have no operations yet.

func (attendanceKeys) plan(*step, engine.Op) bool { return false }
func (fleetKeys) plan(*step, engine.Op) bool      { return false }
func (indexKeys) plan(*step, engine.Op) bool      { return false }
func (rosterKeys) plan(*step, engine.Op) bool     { return false }
func (streakKeys) plan(*step, engine.Op) bool     { return false }
func (streamKeys) plan(*step, engine.Op) bool     { return false }
func (visitorKeys) plan(*step, engine.Op) bool    { return false }
