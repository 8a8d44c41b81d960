// Package cloudkitsim simulates CloudKit Web Services for GymTimer's container.
// It is stricter than Apple: it also refuses the writes that CloudKit would
// store and that would then break the phone app.
package cloudkitsim

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"
)

// What a client must be set up with.
const (
	Container = "iCloud.com.elkno.gymtimer.gymtimer"
	// APIToken is that of production, and DevelopmentAPIToken that of development.
	APIToken            = "ca9a27a0c0ffee00112233445566778899aabbccddeeff00112233445566aa01"
	DevelopmentAPIToken = "ca9a27a0c0ffee00112233445566778899aabbccddeeff00112233445566aa02"
	// AssetDomain is the host name of uploads, unless Settings.AssetURL is set.
	AssetDomain = "localhost"

	production  = "production"
	development = "development"
	zoneName    = "com.apple.coredata.cloudkit.zone"
	// batchLimit is the most operations of a request, and records of a reply.
	batchLimit = 200
)

// Settings choose among the behaviours that Apple is reported to have.
type Settings struct {
	// Callback is where the sign-in page sends the browser. By default that is a
	// page that does not exist, whose address the user must paste.
	Callback string
	// AssetURL is a second address that this handler is served at. By default it
	// is the API's port under the name AssetDomain.
	AssetURL string

	// OldTokensLive lets a web token work after a reply has replaced it.
	OldTokensLive bool
	// RotationExtends starts a sign-in's lifetime anew with each reply.
	RotationExtends bool
	// ExpiredIs401 refuses a dead web token with 401 rather than 421.
	ExpiredIs401 bool
	// SessionHeader sends the new token under the header's other name.
	SessionHeader bool
	// SharedAPIToken lets APIToken open development too.
	SharedAPIToken bool
	// PublicUserOnly serves users/current in the public database alone.
	PublicUserOnly bool

	// RefuseChanges refuses changes/zone.
	RefuseChanges bool
	// Undeployed lists entities, such as "NutritionPlan", that the schema lacks.
	Undeployed []string
	// IndexLag is how long queries trail writes; 3 seconds unless changed.
	IndexLag time.Duration
	// SeedsTrail makes queries trail the Account's own changes too.
	SeedsTrail bool
	// PageSize is the most records of a query's or a change list's page.
	PageSize int
	// RequestsPerMinute throttles all accounts together; 0 for no limit.
	RequestsPerMinute int
}

// Simulator is Apple's side: the API, the sign-in page and the asset host. It
// must be served at the root of an address on 127.0.0.1.
type Simulator struct {
	now func() time.Time
	mux *http.ServeMux

	mu         sync.Mutex
	settings   Settings
	accounts   map[string]*Account
	tokens     map[string]*signIn
	offers     map[string]time.Time
	uploads    map[string]*upload
	rejections []string
	serial     int
	minute     time.Time
	inMinute   int
}

// New returns a simulator without accounts.
func New(now func() time.Time) *Simulator {
	s := &Simulator{
		now: now, mux: http.NewServeMux(), settings: Settings{IndexLag: 3 * time.Second, PageSize: batchLimit},
		accounts: map[string]*Account{}, tokens: map[string]*signIn{}, offers: map[string]time.Time{}, uploads: map[string]*upload{},
	}
	s.mux.HandleFunc("/database/1/{container}/{environment}/{database}/{endpoint...}", s.serveAPI)
	s.mux.HandleFunc("GET /signin", s.showSignIn)
	s.mux.HandleFunc("POST /signin", s.submitSignIn)
	s.mux.HandleFunc("POST /upload/{id}", s.receiveAsset)
	return s
}

func (s *Simulator) ServeHTTP(w http.ResponseWriter, r *http.Request) { s.mux.ServeHTTP(w, r) }

// Configure changes the settings, at any time.
func (s *Simulator) Configure(change func(*Settings)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	change(&s.settings)
}

// Rejections says why each malformed write was refused. A sound client leaves it empty.
func (s *Simulator) Rejections() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.rejections)
}

// The canaries.
const (
	canaryToken     = "CANARYwebtoken"
	canaryUser      = "_canaryuserrecord"
	canaryDevice    = "CANARY-DEVICE-7F3A"
	canaryEmail     = "canary.icloud@example.com"
	canarySignature = "CANARYsignature"
	canaryLatitude  = "47.918273"
	canaryLongitude = "11.564738"
)

// Canaries lists text that is planted in the replies, or is part of every token,
// and must reach no result, error or log.
func Canaries() []string {
	return []string{APIToken, DevelopmentAPIToken, canaryToken, canaryUser, canaryDevice, canaryEmail, canarySignature, canaryLatitude, canaryLongitude}
}

// object is a JSON object of a reply.
type object = map[string]any

func canaryPlace() object {
	return object{"latitude": json.Number(canaryLatitude), "longitude": json.Number(canaryLongitude)}
}

// refusal is one of CloudKit's errors.
type refusal struct {
	status       int
	code, reason string
}

func badRequest(format string, args ...any) *refusal {
	return &refusal{http.StatusBadRequest, "BAD_REQUEST", fmt.Sprintf(format, args...)}
}

func (r *refusal) object() object {
	return object{"serverErrorCode": r.code, "reason": r.reason + " (" + canaryEmail + ")", "uuid": canaryDevice}
}

// answer works out an API request's reply, and may set headers.
func (s *Simulator) answer(header http.Header, r *http.Request, body []byte) (int, object) {
	s.mu.Lock()
	defer s.mu.Unlock()
	current, status, refused := s.authenticate(r)
	if current == nil {
		return status, refused
	}
	s.rotate(header, r, current)
	if wait := s.throttle(); wait > 0 {
		reply := (&refusal{code: "THROTTLED", reason: "too many requests"}).object()
		reply["retryAfter"] = wait.Seconds()
		return http.StatusTooManyRequests, reply
	}
	reply, failure := s.dispatch(r, current.account, body)
	if failure != nil {
		return failure.status, failure.object()
	}
	return http.StatusOK, reply
}

func (s *Simulator) serveAPI(w http.ResponseWriter, r *http.Request) {
	body, err := readBody(w, r)
	if err != nil {
		w.WriteHeader(http.StatusRequestEntityTooLarge)
		return
	}
	status, reply := s.answer(w.Header(), r, body)
	send(w, status, reply)
}

func send(w http.ResponseWriter, status int, reply object) {
	if reply == nil {
		w.WriteHeader(status)
		return
	}
	reply["diagnostics"] = object{"emailAddress": canaryEmail, "signature": canarySignature, "location": canaryPlace()}
	w.Header().Set("Content-Type", "application/json; charset=UTF-8")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(reply) // a client that has gone needs no answer
}

func (s *Simulator) throttle() (wait time.Duration) {
	now := s.now()
	if minute := now.Truncate(time.Minute); !minute.Equal(s.minute) {
		s.minute, s.inMinute = minute, 0
	}
	if s.inMinute++; s.settings.RequestsPerMinute == 0 || s.inMinute <= s.settings.RequestsPerMinute {
		return 0
	}
	return time.Minute - now.Sub(s.minute).Truncate(time.Second)
}

func (s *Simulator) dispatch(r *http.Request, account *Account, body []byte) (object, *refusal) {
	private, endpoint := r.PathValue("database") == "private", r.Method+" "+r.PathValue("endpoint")
	if endpoint == "GET users/current" && (!private || !s.settings.PublicUserOnly) {
		return object{"userRecordName": account.userRecordName(), "emailAddress": canaryEmail}, nil
	}
	serve := map[string]func(*zone, call) (object, *refusal){
		"POST records/query": (*zone).query, "POST records/lookup": (*zone).lookup, "POST records/modify": (*zone).modify,
		"POST changes/zone": (*zone).changes, "POST assets/upload": (*zone).offerUploads,
	}[endpoint]
	if serve == nil || !private {
		return nil, badRequest("no such endpoint in this database")
	}
	c := call{sim: s, account: account, host: r.Host}
	if json.Unmarshal(body, &c) != nil {
		return nil, badRequest("the body is not the JSON that was expected")
	}
	listsChanges := strings.HasSuffix(endpoint, "changes/zone")
	if listsChanges && len(c.Zones) == 1 {
		c.ZoneID = c.Zones[0].ZoneID
	}
	if z := account.zones[r.PathValue("environment")]; z != nil && !z.hidden && c.ZoneID.ZoneName == zoneName {
		return serve(z, c)
	}
	missing := &refusal{http.StatusNotFound, "ZONE_NOT_FOUND", "zone does not exist"}
	if listsChanges {
		return object{"zones": []object{missing.object()}}, nil
	}
	return nil, missing
}

func (s *Simulator) next() int {
	s.serial++
	return s.serial
}
