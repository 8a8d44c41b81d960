package privacy

import (
	"regexp"
	"slices"
	"strings"

	"github.com/musette/musette/internal/fitness"
)

// The words that decide about a key.
const (
	// privateStems count inside a word too, as in "accesstoken".
	privateStems = "token passw secret credential authorization signature cookie apikey email serial birth " +
		"firstname lastname fullname surname nickname username userid uuid identifier phonenumber macaddr authcode auth_code"
	privateWords = "key keys jwt pwd otp bearer login sn last4 mail dob born phone mobile address street zip postcode postal card iban avatar photo " +
		"id ids uid guid mac imei udid ip url urls uri link links href s3 signed download callback path bytes"
	placeWords = "home geo geohash geometry geojson polyline bbox bounds route city waypoint waypoints trackpoint trackpoints"
	// holders are people and their devices.
	holders = "user users athlete athletes account accounts profile owner coach trainer trainee member members customer " +
		"person creator author by holder cardholder billing contact device devices pod"
	nameParts = "first last middle full given family display nick screen " + holders
	// wrappers hold a reply's own items.
	wrappers = "results data items records activity activities detection detections integration integrations"
)

// key is a name in lower-case words.
type key []string

var (
	afterAcronym = regexp.MustCompile(`([A-Z]+)([A-Z][a-z]{2})`)
	afterDigit   = regexp.MustCompile(`(\d)([A-Z])`)
)

func keyOf(name string) key {
	if name != strings.ToLower(name) {
		name = afterDigit.ReplaceAllString(afterAcronym.ReplaceAllString(name, "$1 $2"), "$1 $2")
	}
	var k key
	for word := range strings.SplitSeq(fitness.Slug(name), "_") {
		k = append(k, apart(word)...)
	}
	return k
}

// apart splits two words that are run together, as in "deviceid", and leaves "valid" or "flat" whole.
func apart(word string) []string {
	for _, last := range [...]string{"id", "ids", "name", "url", "lat", "lon", "lng"} {
		if first, found := strings.CutSuffix(word, last); found && among(nameParts+" external session signed download file start end", first) {
			return []string{first, last}
		}
	}
	return []string{word}
}

func among(list, word string) bool { return word != "" && strings.Contains(" "+list+" ", " "+word+" ") }

func (k key) is(names string) bool { return among(names, strings.Join(k, "_")) }

func (k key) endsIn(words string) bool { return among(words, k[len(k)-1]) }

func (k key) has(words string) bool {
	return slices.ContainsFunc(k, func(word string) bool {
		return among(words, word) || among(words, strings.TrimRight(word, "0123456789"))
	})
}

func (r Rules) private(k key) bool {
	joined := strings.Join(k, "_")
	for stem := range strings.FieldsSeq(privateStems) {
		if strings.Contains(joined, stem) {
			return true
		}
	}
	return k.has(privateWords) || k.has("name names") && (r.Person && len(k) == 1 || k.has(nameParts)) || !r.Location && k.locates()
}

func (k key) locates() bool {
	// A "long run" is no longitude.
	if len(k) > 1 && k[0] == "long" && !among("deg degrees", k[1]) {
		k = k[1:]
	}
	return k.has(placeWords) || k.is("track") || fitness.Channel(strings.Join(k, "_")).IsLocation()
}

// Private reports whether a plain value under this name must be withheld, as
// in a column of a table.
func (r Rules) Private(name string) bool {
	k := keyOf(name)
	return r.private(k) || k.endsIn(holders)
}
