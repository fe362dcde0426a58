package commands

import "github.com/footfall/footfall/redistest/internal/keyspace"

// lookup returns the V that key holds, or the zero V if there is no such key.
func lookup[V keyspace.Value](c *client, key string) (V, error) {
	held := c.DB.Get(key)
	v, ok := held.(V)
	if held != nil && !ok {
		return v, errWrongType
	}
	return v, nil
}
