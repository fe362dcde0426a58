package dataset

import "fmt"

// spellings gives a venue's ID by the ways that a check-in may spell it, or "" for
// a venue with no place.
type spellings map[string]string

func spellingsOf(venues []Venue, placeless []string) spellings {
	s := spellings{}
	for _, given := range placeless {
		s[given] = ""
	}
	for _, v := range venues {
		s[v.ID] = v.ID
	}
	meanings := map[string][]string{}
	for given, id := range s {
		plain := plainID(given)
		meanings[plain] = append(meanings[plain], id)
	}
	for plain, ids := range meanings {
		if len(ids) == 1 { // with both 07 and 007, a 7 is neither
			s[plain] = ids[0]
		}
	}
	return s
}

func (s spellings) find(given string) (string, error) {
	id, known := s[given]
	if !known {
		id, known = s[plainID(given)]
	}
	switch {
	case !known && !isMissing(given):
		return "", fmt.Errorf("venue %q is not among the venues", given)
	case id == "":
		return "", errNoPlace
	}
	return id, nil
}
