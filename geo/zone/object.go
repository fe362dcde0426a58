package zone

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
)

// An object is any GeoJSON object.
type object struct {
	kind                              string
	features, id, properties          value
	geometry, geometries, coordinates value
}

// readObject picks out the members that GeoJSON defines. Their letter case counts,
// as "Type" and "ID" are often a user's own.
func (f Format) readObject(v value) (object, error) {
	var o object
	var crs value
	for key, member := range v.members() {
		switch key {
		case "type":
			o.kind = member.text()
		case "features":
			o.features = member
		case "id":
			o.id = member
		case "properties":
			o.properties = member
		case "geometry":
			o.geometry = member
		case "geometries":
			o.geometries = member
		case "coordinates":
			o.coordinates = member
		case "crs":
			crs = member
		}
	}
	switch {
	case o.kind == "":
		return o, fmt.Errorf(`want an object with a "type", not %.40q`, v)
	case o.kind == "Feature" && o.geometry == nil && v.property("geometry") != nil:
		return o, errors.New(`its "geometry" must be in lower case`)
	case crs.isNull() || f.ToWGS84 != nil:
		return o, nil
	}
	return o, checkDatum(crs)
}

// likeWGS84 has the EPSG codes of WGS-84, and of the usual systems of degrees that
// are within about two metres of it.
var likeWGS84 = []string{
	"4326", "4979", // WGS-84
	"4258", "4171", "4619", // ETRS89, and its French and Swedish forms
	"4269", "4617", "6318", // NAD83
	"4674",         // SIRGAS 2000
	"4283", "7844", // GDA94 and GDA2020
	"4167",         // NZGD2000
	"4612", "6668", // JGD2000 and JGD2011
	"4490", // CGCS2000
	"4737", // Korea 2000
	"3824", // TWD97
	"4148", // Hartebeesthoek94
}

var (
	epsgCode   = regexp.MustCompile(`(?is)(?:EPSG|"code").*?(\d{4,6})`)
	namesWGS84 = regexp.MustCompile(`(?i)CRS:?8[34]|WGS[ _-]?(19)?84`)
)

const exportAdvice = "export in degrees of WGS 84 (EPSG:4326)"

// checkDatum reads a "crs" member, which GeoJSON had until 2016. It may be a name,
// a link or a code.
func checkDatum(crs value) error {
	if code := epsgCode.FindSubmatch(crs); code != nil {
		if slices.Contains(likeWGS84, string(code[1])) {
			return nil
		}
		return fmt.Errorf(`the "crs" is EPSG %s: %s`, code[1], exportAdvice)
	}
	if namesWGS84.Match(crs) {
		return nil
	}
	return fmt.Errorf(`the "crs" is %.100s: %s`, crs, exportAdvice)
}

// eachElement passes use the elements of a member that must be an array.
func eachElement(member string, array value, use func(value) error) error {
	if !array.isArray() {
		return fmt.Errorf("%q must be an array", member)
	}
	for element := range array.elements() {
		if err := use(element); err != nil {
			return err
		}
	}
	return nil
}
