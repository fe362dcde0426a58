package session

import (
	"slices"
	"strings"
)

// DefaultUser is who a client is until it says otherwise.
const DefaultUser = "default"

// Password returns the password of a user. An empty one lets anyone in as the
// default user.
func (s *Server) Password(user string) (password string, exists bool) {
	password, exists = s.passwords[user]
	return password, exists || user == DefaultUser
}

// SetPassword adds a user, or changes one. Clients that are in stay in.
func (s *Server) SetPassword(user, password string) {
	if s.passwords == nil {
		s.passwords = map[string]string{}
	}
	s.passwords[user] = password
}

// Authenticate makes c the given user.
func (c *Client) Authenticate(user, password string) error {
	want, exists := c.Server.Password(user)
	if !exists || want != "" && password != want {
		return Error("WRONGPASS invalid username-password pair or user is disabled.")
	}
	c.User, c.authenticated = user, true
	return nil
}

// NeedsAuth reports whether c must give a password before it does anything else.
func (c *Client) NeedsAuth() bool {
	return !c.authenticated && !c.direct && c.Server.passwords[DefaultUser] != ""
}

// Slots is how many hash slots a cluster has.
const Slots = 16384

// Slot returns a key's hash slot: the CRC-16/XMODEM of the key, or of the part
// between its first braces if that is not empty.
func Slot(key string) int {
	_, rest, _ := strings.Cut(key, "{")
	if tag, _, closed := strings.Cut(rest, "}"); closed && tag != "" {
		key = tag
	}
	const polynomial, topBit = 0x1021, 1 << 15
	var crc uint16
	for i := range len(key) {
		crc ^= uint16(key[i]) << 8
		for range 8 {
			carry := crc&topBit != 0
			crc <<= 1
			if carry {
				crc ^= polynomial
			}
		}
	}
	return int(crc % Slots)
}

// crossesSlots reports whether a command's keys lie in more than one slot. Those
// of EXEC are the keys of all that it would run.
func (c *Client) crossesSlots(spec *Spec, args []string) bool {
	keys := spec.KeysOf(args)
	if spec.Name == "exec" {
		for _, q := range c.tx.queue {
			keys = append(keys, q.spec.KeysOf(q.args)...)
		}
	}
	if len(keys) < 2 {
		return false
	}
	slot := Slot(keys[0])
	return slices.ContainsFunc(keys[1:], func(key string) bool { return Slot(key) != slot })
}
