package gymtimer

import (
	"encoding/base64"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/musette/musette/internal/provider/gymtimer/cloudkitsim"
)

// vector is [12,8,8] as another writer archived it.
const vector = "YnBsaXN0MDDUAQIDBAUGBwpYJHZlcnNpb25ZJGFyY2hpdmVyVCR0b3BYJG9iamVjdHMSAAGGoF8QD05TS2V5ZWRBcmNoaXZlctEICVRyb290gAGlCwwUFRZVJG51bGzSDQ4PE1pOUy5vYmplY3RzViRjbGFzc6MQERKAAoADgAOABBAMEAjSFxgZGlokY2xhc3NuYW1lWCRjbGFzc2VzV05TQXJyYXmiGRtYTlNPYmplY3QIERokKTI3SUxRU1lfZG92enx+gIKEhouWn6eqAAAAAAAAAQEAAAAAAAAAHAAAAAAAAAAAAAAAAAAAALM="

func TestReadsTheVector(t *testing.T) {
	got, err := decodeList[int](wireValue{Value: []byte(`"` + vector + `"`)})
	if err != nil || !slices.Equal(got, []int{12, 8, 8}) {
		t.Errorf("got %v, %v", got, err)
	}
}

// The lengths cross those at which a plist's counts, references and offsets widen.
func TestArchivesAgreeWithTheSimulators(t *testing.T) {
	account := cloudkitsim.New(func() time.Time { return time.Time{} }).Account("")
	for _, n := range []int{1, 14, 15, 16, 130, 300} {
		var texts []string
		for i := range n {
			texts = append(texts, fmt.Sprint(i%290, strings.Repeat([]string{"a", "é", "🫐"}[i%3], i%20)))
		}
		written, err := archive(texts)
		account.Put("List", "list", cloudkitsim.Fields{"items": written})
		if got, _ := account.Records("List")[0].Fields["items"].([]string); err != nil || !slices.Equal(got, texts) {
			t.Errorf("%d written: got %q, %v", n, got, err)
		}
		if got, err := unarchive[string](cloudkitsim.Archive(texts)); err != nil || !slices.Equal(got, texts) {
			t.Errorf("%d read: got %q, %v", n, got, err)
		}
	}
}

func FuzzUnarchive(f *testing.F) {
	data, _ := base64.StdEncoding.DecodeString(vector)
	for i := range data {
		damaged := slices.Clone(data)
		damaged[i] ^= 0xFF
		f.Add(damaged)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		if items, err := unarchive[int](data); err != nil && items != nil {
			t.Errorf("got both %v and %v", items, err)
		}
	})
}
