// Package geo finds the members near a place, with the answers of Redis's GEO
// commands.
//
// An [Index] is one GEO key. Like Redis, it snaps each position to a grid whose
// cells are at most 0.6 m by 0.3 m, and measures distances on a sphere of
// radius 6372797.560856 m. Unlike Redis, a search misses nothing near the poles
// or the antimeridian, and members at equal distances come in a fixed order.
//
// A [Query] can sort, limit, filter and page, within a [Radius], a [Box], a
// [Polygon] or no bound at all.
//
// A member can have [Attrs]: tags, numbers and data. A query picks members by them
// with [Tagged] and [Between], and returns them with its hits.
//
// For maps, [Bounds] is a viewport, and [Rings], [Circle] and [Union] are zones.
// [Index.Count] and [Index.Clusters] sum up an area without listing its members.
package geo
