//go:build !amd64 || purego

package spatial

func (b *batch) measure(o *origin, n int) { b.measurePortable(o, n) }
