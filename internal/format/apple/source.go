package apple

import (
	"bytes"
	"regexp"
	"strings"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/format/apple/healthkit"
)

// maxCached bounds each look-up table that a file can fill.
const maxCached = 4096

// writer is a source of records, with its open streams.
type writer struct {
	fitness.Source
	// key is the attributes that it was worked out from.
	key     string
	streams map[fitness.Metric]*fitness.Stream
	// last is the stream of metric.
	last   *fitness.Stream
	metric fitness.Metric
}

func (w *writer) stream(into *fitness.Collector, metric fitness.Metric) *fitness.Stream {
	if metric != w.metric {
		if w.streams[metric] == nil {
			w.streams[metric] = into.Stream(w.Source, metric)
		}
		w.last, w.metric = w.streams[metric], metric
	}
	return w.last
}

// sources works out who wrote each record.
type sources struct {
	known map[string]*writer
	last  *writer
	key   []byte
	// renamed holds the model behind each name such as "Sam" that an owner
	// gave a device. Some records, sleep among them, carry only that name.
	renamed map[string]string
}

func (s *sources) of(name, version, device []byte) *writer {
	// The device starts with a memory address, which changes between records.
	device = device[bytes.IndexByte(device, ',')+1:]
	s.key = append(append(s.key[:0], clipped(name)...), 0)
	s.key = append(append(s.key, clipped(version)...), 0)
	s.key = append(s.key, clipped(device)...)
	if s.last != nil && s.last.key == string(s.key) {
		return s.last
	}
	if s.last = s.known[string(s.key)]; s.last == nil {
		source := s.identify(decode(name), decode(version), decode(device))
		if len(s.known) == maxCached {
			clear(s.known)
		}
		s.last = &writer{Source: source, key: string(s.key), streams: map[fitness.Metric]*fitness.Stream{}}
		s.known[s.last.key] = s.last
	}
	return s.last
}

var (
	hardwareModel = regexp.MustCompile(`^(Watch|iPhone)\d{1,3},\d{1,3}$`)
	// systemBuild is the version that the system's own services write instead
	// of the system's. It is above any year that an app numbers itself by.
	systemBuild = regexp.MustCompile(`^(2[1-9]|[3-9]\d)\d\d\.\d+\.\d+`)
)

func (s *sources) identify(name, version, device string) fitness.Source {
	hardware, software := deviceField(device, "hardware"), deviceField(device, "software")
	if !hardwareModel.MatchString(hardware) {
		hardware = ""
	}
	model := ""
	switch written := deviceField(device, "model"); {
	case written == "Watch", strings.HasPrefix(hardware, "Watch"):
		model = healthkit.Watch
	case written == "iPhone", hardware != "":
		model = healthkit.Phone
	}

	shown := healthkit.SourceName(name)
	named := healthkit.WearOf(shown) != fitness.Elsewhere
	// An app may name the device that it runs on too, but has its own version.
	system := version == "" || software == "" || version == software || systemBuild.MatchString(version)
	switch {
	case model != "" && (named || system):
		if shown = model; !named && s.renamed[name] == "" && len(s.renamed) < 100 {
			s.renamed[name] = model
			clear(s.known)
		}
	case s.renamed[name] != "":
		shown = s.renamed[name]
	}
	return fitness.Source{Provider: fitness.ProviderApple, Name: shown, ID: hardware, Wear: healthkit.WearOf(shown)}
}

// deviceField reads one of "name:iPhone, model:iPhone, hardware:iPhone8,4>".
func deviceField(device, field string) string {
	_, value, _ := strings.Cut(" "+device, " "+field+":")
	value, _, _ = strings.Cut(value, ", ")
	return strings.TrimRight(value, "> ")
}
