package keyspace

// Expiry returns the last millisecond of key. It is NoExpiry if the key has
// none, or is missing.
func (d *DB) Expiry(key string) int64 {
	e, ok := d.keys.Get(key)
	if !ok {
		return NoExpiry
	}
	return e.expires
}

// SetExpiry sets the last millisecond of an existing key, or NoExpiry.
func (d *DB) SetExpiry(key string, expires int64) {
	e, _ := d.keys.Get(key)
	e.expires = expires
	if expires == NoExpiry {
		d.expiries.Remove(key)
		return
	}
	d.expiries.Put(key, float64(expires))
	d.space.soonest = min(d.space.soonest, expires)
}

// Expiring returns how many keys expire, and how many have a field that does.
func (d *DB) Expiring() (keys, withFields int) { return d.expiries.Len(), d.fieldExpiries.Len() }

// scheduleFields notes when x, the value of key, next loses a field.
func (d *DB) scheduleFields(key string, x Expirer) {
	next := x.NextExpiry()
	if next == Never {
		d.fieldExpiries.Remove(key)
		return
	}
	d.fieldExpiries.Put(key, float64(next))
	d.space.soonest = min(d.space.soonest, next)
}

// expireDue deletes what has expired, oldest first, and returns the last
// millisecond in which all the rest is alive.
func (d *DB) expireDue(now int64) int64 {
	for {
		key, keyDue := d.nextKey()
		owner, x, fieldDue := d.nextField()
		switch due := min(keyDue, fieldDue); {
		case due >= now:
			return due
		case due == keyDue:
			d.space.ExpiredKeys++
			d.Remove(key)
			d.Changed(key, Expired.Event("expired"))
		default:
			fields := x.Expire(min(now, max(keyDue, fieldDue+1)))
			d.Changed(owner, Hash.Event("hexpired").About(fields))
		}
	}
}

func (d *DB) nextKey() (key string, due int64) {
	if d.expiries.Len() == 0 {
		return "", Never
	}
	key = d.expiries.First().Member()
	return key, d.Expiry(key)
}

func (d *DB) nextField() (key string, x Expirer, due int64) {
	if d.fieldExpiries.Len() == 0 {
		return "", nil, Never
	}
	key = d.fieldExpiries.First().Member()
	e, _ := d.keys.Get(key)
	x, _ = e.value.(Expirer) // no other value is scheduled
	return key, x, x.NextExpiry()
}
