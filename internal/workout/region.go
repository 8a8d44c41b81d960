package workout

import (
	"regexp"
	"slices"
	"strings"

	"github.com/musette/musette/internal/fitness"
)

// Region is a part of the body.
type Region string

// OtherRegion stands for a place that the taxonomy does not know.
const OtherRegion Region = "other"

// regions has the words for each region, and what an injury there rules out at first.
var regions = []struct {
	region       Region
	words, rules string
}{
	{"head", "head concussion skull", "all training"},
	{"chest", "chest rib sternum heart", "all training"},
	{"foot", "foot feet toe heel arch plantar metatarsal forefoot", "running,jumping,impact"},
	{"ankle", "ankle peroneal", "running,jumping,impact"},
	{"calf", "calf calves achilles soleus", "running,jumping,impact,calf raises"},
	{"shin", "shin tibia tibial", "running,jumping,impact"},
	{"knee", "knee kneecap patella patellar meniscus acl mcl itb it", "running,jumping,impact,squats,lunges,leg press,leg extension"},
	{"thigh", "thigh hamstring quad quadricep leg", "running,jumping,impact,squats,lunges,hinge,leg curl"},
	{"hip", "hip groin glute pelvis adductor piriformis", "running,jumping,impact,squats,lunges,hinge"},
	{"neck", "neck cervical", "overhead,impact,contact,swimming"},
	{"back", "back spine lumbar disc sciatica", "hinge,squats,impact,rowing,overhead pressing,crunches"},
	{"shoulder", "shoulder rotator collarbone clavicle", "overhead,swimming,bench press,push-ups,dips"},
	{"elbow", "elbow arm bicep tricep forearm", "elbow strength,climbing,racket sports"},
	{"wrist", "wrist hand finger thumb", "wrist strength,planks,climbing,racket sports"},
}

// Regions lists the regions.
func Regions() []Region {
	all := make([]Region, len(regions))
	for i, row := range regions {
		all[i] = row.region
	}
	return append(all, OtherRegion)
}

// RegionOf finds the region in words such as "left Achilles". Of "back of the knee" it is the knee.
func RegionOf(place string) Region {
	words := strings.Split(fitness.Slug(place), "_")
	for _, row := range regions {
		if slices.ContainsFunc(words, func(word string) bool {
			return (word != "it" || slices.Contains(words, "band")) && slices.ContainsFunc(stems(word), func(stem string) bool { return listed(row.words, stem) })
		}) {
			return row.region
		}
	}
	return OtherRegion
}

var placeEnd = regexp.MustCompile(`(?i)[,;/&+]|\band\b`)

// RegionsOf finds each known region in words such as "knee and wrist".
func RegionsOf(places string) (found []Region) {
	for _, place := range placeEnd.Split(places, -1) {
		if region := RegionOf(place); region != OtherRegion {
			found = append(found, region)
		}
	}
	return found
}

// Restrictions are those that a new injury of the region starts with.
func (r Region) Restrictions() []string {
	for _, row := range regions {
		if row.region == r {
			return strings.Split(row.rules, ",")
		}
	}
	return []string{"impact", "high intensity"}
}
