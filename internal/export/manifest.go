package export

import (
	"encoding/json"
	"time"

	"github.com/musette/musette/internal/fitness"
)

const formatName = "musette-export"

// Version is that of the format. It rises whenever a release writes a key or a
// kind of file that an older one would refuse. Every earlier version is still read.
const Version = 1

// manifest is the list of an export's data files. It is written last.
type manifest struct {
	Format     string    `json:"format"`
	Version    int       `json:"version"`
	ExportedAt time.Time `json:"exported_at"`
	// Account and JoinedAt tell the very account that it came from. They give no access.
	Account  string     `json:"account"`
	JoinedAt time.Time  `json:"joined_at"`
	Files    []dataFile `json:"files"`
}

// dataFile has one JSON record on each line.
type dataFile struct {
	Path    string `json:"path"`
	Kind    kind   `json:"kind"`
	Records int    `json:"records"`
}

// kind says what the records of a data file are. The values are stored in restored_rows too.
type kind string

const (
	kindSettings    kind = "settings"
	kindAccounts    kind = "vendor_accounts"
	kindRecordings  kind = "recordings"
	kindHealth      kind = "health"
	kindItems       kind = "vendor_items"
	kindEdits       kind = "edits"
	kindThresholds  kind = "thresholds"
	kindWeighIns    kind = "excluded_weigh_ins"
	kindPreferences kind = "preferred_sources"
	kindActivityIDs kind = "activity_ids"
	kindCoach       kind = "coach"
)

// kinds are in the order of restoring: an item needs its account, and an
// activity's id needs its recordings and edits.
func kinds() []kind {
	return []kind{
		kindSettings, kindAccounts, kindRecordings, kindHealth, kindItems, kindEdits, kindThresholds, kindWeighIns, kindPreferences, kindActivityIDs, kindCoach,
	}
}

func parseManifest(text []byte) (m manifest, err error) {
	// A newer version may have changed anything but these two.
	var head struct {
		Format  string `json:"format"`
		Version int    `json:"version"`
	}
	switch err := json.Unmarshal(text, &head); {
	case err != nil || head.Format != formatName || head.Version < 1:
		return m, invalid("it is damaged, so nothing of the export was imported; use the ZIP as it was downloaded")
	case head.Version > Version:
		return m, invalid("a newer Musette made it, in format %d, and this one reads up to %d; nothing of it was imported, so upgrade this server first", head.Version, Version)
	case json.Unmarshal(text, &m) != nil:
		return m, invalid("its list of files is damaged, so nothing of the export was imported; use the ZIP as it was downloaded")
	}
	return m, nil
}

func invalid(format string, args ...any) error {
	return fitness.Errorf(fitness.Invalid, format, args...)
}
