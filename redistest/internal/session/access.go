package session

import (
	"slices"
	"strings"
)

// DefaultUser is who a client is until it says otherwise.
const DefaultUser = "default"

// Password returns the password of a user, or "".
func (s *Server) Password(user string) string { return s.passwords[user] }

// HasPasswords reports whether clients must authenticate. If they must and the
// default user has no password, nobody can be that user.
func (s *Server) HasPasswords() bool { return len(s.passwords) > 0 }

// SetPassword adds or changes a user, or given "", removes one. Clients that are
// in stay in.
func (s *Server) SetPassword(user, password string) {
	if password == "" {
		delete(s.passwords, user)
	} else {
		s.passwords[user] = password
	}
}

// Authenticate makes c the given user.
func (c *Client) Authenticate(user, password string) error {
	want, exists := c.Server.passwords[user]
	matches := exists && password == want
	isOpen := user == DefaultUser && !c.Server.HasPasswords()
	if !matches && !isOpen {
		return Error("WRONGPASS invalid username-password pair or user is disabled.")
	}
	c.User, c.authenticated = user, true
	return nil
}

// NeedsAuth reports whether c must give a password before it does anything else.
func (c *Client) NeedsAuth() bool { return !c.authenticated && !c.direct && c.Server.HasPasswords() }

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
