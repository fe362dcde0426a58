package bitmap

import "testing"

// Every pair of places near a stripe's ends and middle, in a full page and in
// one that stops partway through a stripe.
func TestStripesCountAsAScanDoes(t *testing.T) {
	for _, length := range []int64{pageBits, 3*stripeBits + stripeBits/2 + 64, 2*stripeBits + 640} {
		p := &dense(1, length).large.pages[0]
		var places []int
		for _, half := range []int{0, 1, 2, 3, 4, 5, 6, 7, 63, 64} {
			for _, near := range []int{-65, -1, 0, 1, 64} {
				places = append(places, min(max(half*stripeBits/2+near, 0), int(length)))
			}
		}
		before := make([]int, length+1)
		for i := range int(length) {
			before[i+1] = before[i]
			if p.get(i) {
				before[i+1]++
			}
		}
		for _, from := range places {
			for _, to := range places {
				equal(t, p.countIn(from, to), max(before[to]-before[from], 0), "countIn", length, from, to)
			}
		}
	}
}
