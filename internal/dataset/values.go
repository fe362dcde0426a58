package dataset

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/text/width"
)

// No coordinate reaches a thousand, so a comma can only be a decimal comma.
var plainNumber = strings.NewReplacer(",", ".", "−", "-")

// noValue has what databases, data frames and spreadsheets write in an empty cell.
var noValue = []string{"", "-", "NULL", "null", `\N`, "None", "NA", "N/A", "n/a", "NaN", "#N/A", "#VALUE!", "#REF!", "#DIV/0!"}

func isMissing(s string) bool { return slices.Contains(noValue, s) }

func parseDegrees(c column, s string) (float64, error) {
	degrees, err := strconv.ParseFloat(plainNumber.Replace(width.Fold.String(s)), 64)
	if err != nil {
		return 0, fmt.Errorf("%s %q is not a number of degrees, like -73.98", c, s)
	}
	return degrees, nil
}

// A spreadsheet that shows an ID like this also saves it so, less its last digits.
var exponentForm = regexp.MustCompile(`^\d([.,]\d+[Ee]\+?|[Ee]\+)\d+$`)

// parseUser takes any text.
func parseUser(s string) (string, error) {
	if exponentForm.MatchString(s) {
		return "", fmt.Errorf("user %q has an exponent, and may have lost digits: save the column as whole numbers", s)
	}
	return plainID(s), nil
}

var (
	inThousands  = regexp.MustCompile(`^[1-9]\d{0,2}([,.'\pZ]\d{3})+$`)
	notADigit    = regexp.MustCompile(`\D`)
	zeroFraction = regexp.MustCompile(`[.,]00?$`)
)

// plainID spells a small whole number one way. A spreadsheet may save 1001 as
// 01001 in one file, and as 1,001 or 1001.0 in another. Other text is unchanged.
func plainID(s string) string {
	digits := zeroFraction.ReplaceAllString(width.Fold.String(s), "")
	if inThousands.MatchString(digits) {
		digits = notADigit.ReplaceAllString(digits, "")
	}
	if number, err := strconv.ParseUint(digits, 10, 32); err == nil {
		return strconv.FormatUint(number, 10)
	}
	return s
}

// timeLayouts are the spellings of a time that can be read only one way.
var timeLayouts = func() []string {
	layouts := []string{
		time.RFC3339, time.ANSIC, time.RubyDate, time.RFC1123Z,
		"Mon Jan _2 15:04:05Z07 2006", "Mon, 2 Jan 2006 15:04:05Z07", // the same, with UTC or GMT
	}
	for _, date := range []string{"2006-1-2", "2006/1/2", "2.1.2006", "2 Jan 2006", "2-Jan-2006", "2 January 2006", "Jan 2, 2006", "January 2, 2006"} {
		for _, clock := range []string{"T15:04:05", "T15:04", " 15:04:05", " 15:04", " 3:04:05 PM", " 3:04 PM"} {
			for _, zone := range []string{"", "Z07:00", "Z0700", "Z07", " Z07:00", " Z0700"} {
				layouts = append(layouts, date+clock+zone)
			}
		}
		layouts = append(layouts, date)
	}
	return layouts
}()

var (
	dayOrMonthFirst  = regexp.MustCompile(`^\d\d?[/-]\d\d?[/-]\d\d`)
	zoneAbbreviation = regexp.MustCompile(`:\d\d [A-Z]{1,3}[SDE]T\b`)
)

// Unix times have these lengths from 2001 on. Other runs of digits, such as
// 20241119 and 202411191705, are more likely dates.
var (
	unixSeconds      = regexp.MustCompile(`^\d{10}([.,]\d+)?$`)
	unixMilliseconds = regexp.MustCompile(`^\d{13}([.,]\d+)?$`)
)

// Other zones' abbreviations are not read, since several zones share each.
var namesOfUTC = strings.NewReplacer(" UTC", "Z", " GMT", "Z")

func parseTime(s string, zone *time.Location) (time.Time, error) {
	wholePart, _, _ := strings.Cut(plainNumber.Replace(s), ".")
	number, err := strconv.ParseInt(wholePart, 10, 64)
	switch {
	case err == nil && unixSeconds.MatchString(s):
		return time.Unix(number, 0), nil
	case err == nil && unixMilliseconds.MatchString(s):
		return time.UnixMilli(number), nil
	}

	text := namesOfUTC.Replace(strings.ToUpper(s))
	for _, layout := range timeLayouts {
		if t, err := time.ParseInLocation(layout, text, zone); err == nil && t.Year() > 1 {
			return t, nil
		}
	}
	cause := "is not a real date and time"
	switch {
	case dayOrMonthFirst.MatchString(s):
		cause = "could have the day or the month first"
	case exponentForm.MatchString(s):
		cause = "has an exponent, and may have lost digits"
	case zoneAbbreviation.MatchString(s):
		cause = "has a zone's abbreviation, which could mean several zones"
	}
	return time.Time{}, fmt.Errorf("time %q %s: write it like 2010-10-23T01:09:33Z", s, cause)
}
