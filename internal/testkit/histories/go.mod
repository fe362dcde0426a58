module github.com/footfall/footfall/internal/testkit/histories

go 1.26.0

replace github.com/footfall/footfall => ../../..

require (
	github.com/anishathalye/porcupine v1.3.1
	github.com/footfall/footfall v0.0.0-00010101000000-000000000000
)

require (
	github.com/axiomhq/hyperloglog v0.3.0 // indirect
	github.com/bits-and-blooms/bitset v1.30.1 // indirect
	github.com/dgryski/go-metro v0.0.0-20250106013310-edb8663e5e33 // indirect
	github.com/gofrs/flock v0.13.2 // indirect
	github.com/google/btree v1.1.3 // indirect
	github.com/kamstrup/intmap v0.5.2 // indirect
	github.com/mmcloughlin/geohash v0.10.0 // indirect
	golang.org/x/sys v0.51.0 // indirect
	golang.org/x/text v0.45.0 // indirect
)
