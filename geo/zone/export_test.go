package zone

// Listings returns the size of the grid, which bounds the work of a Put under the lock.
func (s *Set) Listings() (n int) {
	for _, listings := range s.grid.cells {
		n += len(listings)
	}
	return n
}
