package apple_test

import (
	"strings"
	"testing"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/format/apple"
	"github.com/musette/musette/internal/format/apple/appletest"
)

func readECG(file string) *result {
	return collect(func(into *fitness.Collector) (apple.Export, error) {
		return apple.Export{}, apple.ReadECG([]byte(file), into)
	})
}

func english() string { return string(appletest.ECG(at(0), "Verdict", -66.502, 0.2, 1200)) }

const translatedECG = "名前,Example Athlete\n生年月日,1990/01/01\n記録日,2025-03-04 16:00:00 +0900\n分類,Verdict\n症状,\nバージョン,2\n" +
	"デバイス,\"Watch6,2\"\nサンプルレート,512ヘルツ\n\n誘導,第I誘導\n単位,µV\n\n-66.502\n0.2\n1200\n"

func TestECGsInAnyLanguageAndSpelling(t *testing.T) {
	german := strings.NewReplacer("Recorded Date", "Aufzeichnungsdatum", "Classification", "Klassifizierung", "Sample Rate,512 hertz", "Messrate,512,0 Hertz",
		"Unit", "Einheit", "-66.502", "−66,502", "0.200", `"0,200"`).Replace(english())
	for name, file := range map[string]string{
		"English": english(), "German": german, "Japanese": translatedECG,
		"from a spreadsheet": "\ufeffMy ECG\r\n" + strings.NewReplacer(",", ";", "\n", ";;\r\n").Replace(german),
		"millivolts":         strings.NewReplacer("µV", "mV", "-66.502", "-0.0666", "0.200", "0", "1200.000", "1.2").Replace(english()),
	} {
		got := readECG(file)
		if got.err != nil || got.ProblemCount > 0 || !apple.SniffECG([]byte(file)) {
			t.Fatal(name, got.err, got.Problems)
		}
		equal(t, name, got.parts[0].ECGs, []fitness.ECG{{Start: at(0).Unix(), OffsetS: fitness.NoOffset, Classification: "Verdict", RateHz: 512, Microvolts: []int32{-67, 0, 1200}}})
		equal(t, name, got.parts[0].Source, fitness.Source{Provider: fitness.ProviderApple, Name: watch, ID: "Watch6,2", Wear: fitness.OnWrist})
	}
}

func TestFaultsInAnECG(t *testing.T) {
	got := readECG(strings.Replace(english(), "0.200", ",200", 1))
	equal(t, "problems", got.Problems, []string{"line 15: the sample is not a voltage"})
	equal(t, "samples", got.parts[0].ECGs[0].Microvolts, []int32{-67, 1200})
	for from, want := range map[string]string{" +0000": "no recording date", "hertz": "no sample rate", "µV": "its unit", "-66.502\n0.200\n1200.000": "no samples"} {
		if err := readECG(strings.Replace(english(), from, "", 1)).err; err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("without %q: %v", from, err)
		}
	}
	equal(t, "a scale's file sniffed", apple.SniffECG([]byte("Date,Weight (kg)\n2025-03-04 07:00:00 +0000,72\n")), false)
}

func FuzzReadECG(f *testing.F) {
	f.Add(english())
	f.Add(translatedECG)
	f.Fuzz(func(t *testing.T, file string) {
		apple.SniffECG([]byte(file))
		if got := readECG(file); fitness.Is(got.err, fitness.Internal) || (got.err == nil) != (got.Records == 1) {
			t.Fatalf("%d records, error %v", got.Records, got.err)
		}
	})
}
