package tymewearsim

import "time"

// Account is one athlete at Tyme Wear.
type Account struct {
	Email, Password    string
	WeightKg, HeightCm float64
	// Units is "SI" by default.
	Units string
	// RawAccess opens processed data and strap files, and Subscribed the plans.
	RawAccess, Subscribed bool
	Bike, Running         Sport
	RestingHR, MaxHR      float64
	Activities            []Activity
	// Pinned is the ID of an activity, or empty.
	Pinned     string
	Detections []Detection
	// Tags are those that have been set, in order.
	Tags []Tag
	// Integrations are the slugs of the connected partners: "garmin", "intervals-icu".
	Integrations []string
}

// Sport is what an account holds for cycling or for running.
type Sport struct {
	// Targets are the profile's ventilation targets, which are not the zones.
	Targets Targets
	// Zones is nil while the app has none.
	Zones *Zones
}

// Targets are in L/min; 0 is unset.
type Targets struct{ VT1, BalancePoint, VT2, VO2Max float64 }

// Zones are the app's current ones. The first four are the lower edges of zones 2 to 5.
type Zones struct{ Endurance, VT1, VT2, TopZ4, VO2Max Level }

// Level is a ventilation in L/min and the heart rate that goes with it.
type Level struct{ VE, HR float64 }

// Activity is a workout or a threshold test.
type Activity struct {
	// ID is a UUID, such as one of ActivityID.
	ID, Name string
	// Running is false for a ride.
	Running bool
	// Start is in the zone where it happened.
	Start   time.Time
	Seconds int
	Test    bool
	// Processing hides the results and the file, as just after an upload.
	Processing bool

	// FIT gives the file, such as AppFile.Bytes; nil if there is none.
	FIT func() ([]byte, error)
	// Processed gives the rows of the processed data and of the CSV exports, and
	// NewProcessed those of the newer processing. Either may be nil.
	Processed, NewProcessed func() []Second

	// The thresholds that a test found; nil for one that it did not.
	FatMax, VT1, VT2, VO2Max *Threshold
}

// Threshold is what Tyme Wear reports of one threshold.
type Threshold struct {
	Level
	// AtSecond counts from the file's first record.
	AtSecond int
	// DisplayedW is the power that the app shows, and SteadyW that of the zone
	// detection, which may be far from it. 0 is none.
	DisplayedW, SteadyW float64
	// Confidence is "high" by default.
	Confidence string
}

// Detection is a new maximum heart rate that awaits the athlete's answer.
type Detection struct {
	ID int
	HR float64
	// Accepted is nil until it is answered.
	Accepted *bool
}

// Tag says that an activity was tagged, through a route such as "tag-vt1".
type Tag struct{ Route, ActivityID string }

// Variants choose among the forms that the real service may have. The zero
// value is one of them.
type Variants struct {
	// RefusalStatus answers a wrong password: 400 by default, or 401 or 403.
	RefusalStatus int
	// TokenLife is 0 for tokens that last until they are replaced.
	TokenLife time.Duration
	// RefreshKeepsToken lengthens a token's life and leaves it out of the reply.
	RefreshKeepsToken bool
	// PerMinute limits the requests of all accounts; 0 is no limit.
	PerMinute    int
	NoRetryAfter bool
	HTMLErrors   bool
	// Plain leaves out the canaries that are added to every reply.
	Plain bool

	ProfileInArray bool
	// BareCursor makes a list's next a cursor and not an address.
	BareCursor bool
	// PageSize caps a list's limit; 0 is no cap.
	PageSize int
	// TestType is the type code of a test, "6" by default.
	TestType string
	// HeavyPoints is the length of the long arrays, 20 by default. 30,000 make a
	// detail of about 5 MB.
	HeavyPoints int
	// DeleteWithBody answers a deletion with 200 and JSON, not 204.
	DeleteWithBody bool
	// PinnedAs is where the pinned activity's ID is: "id" by default, or
	// "activity_id", "activity.id" or "activity.activity_id".
	PinnedAs string
	// PlansByID serves plans under the profile's number, not its UUID.
	PlansByID bool

	// RowsUnder wraps processed rows, as "data" or "data.samples" do; by default
	// they are a bare array. TimeKey is "time" by default.
	RowsUnder, TimeKey string
	// Centilitres gives the processed tidal volume in hundredths of a litre.
	Centilitres bool
	// BinaryStrap serves the strap's files as a zip archive, not as JSON.
	BinaryStrap bool
	// StrapStatus refuses them without raw access: 403 by default, or 404.
	StrapStatus int

	// ExportFITStatus, 403 or 404, refuses the FIT export and opens the other route.
	ExportFITStatus int
	// LinkField, one of "url", "download_url" and "file_url", answers with a
	// signed link in place of the FIT file. LinkRedirects is how often it redirects.
	LinkField     string
	LinkRedirects int
	Gzip          bool
	// CSVAs is "html" for a 404 page with status 200, "json", or empty for a file.
	CSVAs string
}
