package hllcore

import (
	"encoding/binary"
	"math/big"
	"math/rand/v2"
	"testing"
)

const (
	murmurSeed       = 0xadc83b19
	murmurMultiplier = 0xc6a4a7935bd1e995
)

// plainHash is MurmurHash64A a byte at a time.
func plainHash(b []byte) uint64 {
	h := murmurSeed ^ uint64(len(b))*murmurMultiplier
	var k uint64
	for i, c := range b {
		k |= uint64(c) << (i % 8 * 8)
		if i%8 == 7 {
			k *= murmurMultiplier
			k ^= k >> 47
			h, k = (h^k*murmurMultiplier)*murmurMultiplier, 0
		}
	}
	if len(b)%8 > 0 {
		h = (h ^ k) * murmurMultiplier
	}
	h = (h ^ h>>47) * murmurMultiplier
	return h ^ h>>47
}

var murmurInverse = new(big.Int).ModInverse(new(big.Int).SetUint64(murmurMultiplier), new(big.Int).Lsh(big.NewInt(1), 64)).Uint64()

// elementAt returns an element that offers rank to register i, by running the
// hash of eight bytes backwards.
func elementAt(i, rank int) string {
	h := uint64(i) | 1<<(IndexBits+rank-1)
	h = (h ^ h>>47) * murmurInverse
	h = (h ^ h>>47) * murmurInverse
	length := uint64(8)
	k := (h ^ murmurSeed ^ length*murmurMultiplier) * murmurInverse
	return string(binary.LittleEndian.AppendUint64(nil, (k^k>>47)*murmurInverse))
}

func TestHashMatchesPlain(t *testing.T) {
	rng := rand.NewChaCha8([32]byte{})
	for n := range 2000 {
		b := make([]byte, n%100)
		_, _ = rng.Read(b)
		if want := plainHash(b); Hash(b) != want || Hash(string(b)) != want {
			t.Fatalf("Hash(%x) = %#x, and of the string %#x; want %#x", b, Hash(b), Hash(string(b)), want)
		}
	}
}

func TestLocateAsRecordedFromRedis(t *testing.T) {
	for _, c := range []struct {
		element string
		index   uint
		rank    uint8
	}{
		{"a", 12711, 2},
		{"", 5938, 2},
		{"hello world", 9399, 4},
		{"\xfa\xd4\xf6\xf1\x98\x7d\xd0\xfa", 0, 33},
		{"\x19\xc2\x69\x1f\xcc\xd0\x60\x06", 0, 51},
		{elementAt(16383, 50), 16383, 50},
	} {
		if index, rank := Locate(Hash(c.element)); index != c.index || rank != c.rank {
			t.Errorf("%q: register %d, rank %d; want %d, %d", c.element, index, rank, c.index, c.rank)
		}
	}
}
