package indexes

import (
	"fmt"

	"github.com/footfall/footfall/geo"
	"github.com/footfall/footfall/internal/attrs"
)

// ScoreOf checks the point that a caller gives a member.
func ScoreOf(member string, p geo.Point) (uint64, error) {
	score, err := p.Score()
	if err != nil {
		return 0, fmt.Errorf("member %.100q: %w", member, err)
	}
	return score, nil
}

// Pack checks the attributes that a caller gives a member.
func Pack(member string, a geo.Attrs) (attrs.Packed, error) {
	packed, err := attrs.Pack(attrs.Attrs(a))
	if err != nil {
		return "", fmt.Errorf("member %.100q: %w: %w", member, geo.ErrAttrs, err)
	}
	return packed, nil
}

// CheckClusters checks the arguments of [geo.Index.Clusters].
func CheckClusters(within geo.Area, zoom int, where []geo.Match) error {
	var empty *geo.Index
	_, err := empty.Clusters(within, zoom, where...)
	return err
}
