package privacy_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/musette/musette/internal/privacy"
)

func projected(t testing.TB, rules privacy.Rules, text string) string {
	t.Helper()
	value, ok := rules.Project([]byte(text))
	out, err := json.Marshal(value)
	if !ok || err != nil {
		t.Fatalf("%s: %v", text, err)
	}
	return string(out)
}

func TestProject(t *testing.T) {
	const uuid = `"0b9c1f7e-1111-4222-8333-444455556666"`
	ids := privacy.Rules{IDs: true}
	for name, tc := range map[string]struct {
		rules    privacy.Rules
		in, want string
	}{
		"figures stay": {in: `{"VE":62.50,"big":12345678901234567890,"long_run_day":"Sunday","name":"Ramp 3/4","tz_name":"Europe/Paris","unit":"L/min","user_type":"trainee","x":null}`},
		"times stay":   {in: `{"Duration [sec]":{"Zone 1":900},"duration":"1:40:00","time_stamp":"2025-03-01T10:00:00+01:00"}`},
		"run together": {in: `{"deviceid":"d","accountid":3,"displayname":"N","startlat":47.1,"signedurl":"x","valid":1,"flat":2}`, want: `{"flat":2,"valid":1}`},
		"short forms":  {in: `{"strap_sn":"T1","login":"n","auth_code":"c","last4":"4242","track":[[47.1,8.5]],"on_track":true}`, want: `{"on_track":true}`},
		"own ids":      {ids, `{"results":[{"id":` + uuid + `,"user":7,"coach":{"id":8,"name":"N","rank":1},"pod":"X1","plan":{"id":9}}]}`, `{"results":[{"coach":{"rank":1},"id":` + uuid + `,"plan":{}}]}`},
		"other ids":    {in: `{"id":7,"uuid":` + uuid + `,"activity_id":` + uuid + `,"about":` + uuid + `}`, want: `{"activity_id":` + uuid + `}`},
		"cursors":      {ids, `{"next":"https://h.example/l/?user=7&cursor=cD0y%3D","previous":"cD0x"}`, `{"next":"cD0y=","previous":"cD0x"}`},
		"no cursor":    {ids, `{"next":"https://h.example/l/?user=7","previous":"https://h.example/7/"}`, `{}`},
		"places":       {in: `["",1,"a@b.example",1e999,"260"]`, want: `[null,1,null,null,"260"]`},
		"a person":     {privacy.Rules{Person: true}, `{"name":"N","weight":61}`, `{"weight":61}`},
		"location":     {rules: privacy.Rules{Location: true}, in: `{"lat":47.3769,"note":"at 47.3769, 8.5417"}`},
		"sentence":     {in: `"Ask a@b.example about it"`, want: `"Ask [removed] about it"`},
		"JSON as text": {in: `{"meta":"{\"firstName\":\"N\",\"n\":1}"}`, want: `{"meta":{"n":1}}`},
		"private key":  {in: `{"a@b.example":1,` + uuid + `:2}`, want: `{}`},
		"dump":         {in: `{"a":"` + strings.Repeat("x ", 1100) + `"}`, want: `{}`},
		"too deep":     {in: strings.Repeat("[", 40) + strings.Repeat("]", 40), want: strings.Repeat("[", 33) + "null" + strings.Repeat("]", 33)},
	} {
		if tc.want == "" {
			tc.want = tc.in
		}
		if diff := cmp.Diff(tc.want, projected(t, tc.rules, tc.in)); diff != "" {
			t.Errorf("%s:\n%s", name, diff)
		}
	}
	if _, ok := ids.Project([]byte(`{} <html>`)); ok {
		t.Error("a page passes for JSON")
	}
}

// A reply of random shape is built twice: with private members, and without.
func TestOnlyWhatIsPrivateGoes(t *testing.T) {
	privateKeys := strings.Fields(`token refreshToken APIKey client-secret Password e_mail contactEmail first_name LastName username
		birthday dateOfBirth serialNumber pod_id userID athlete_uuid user owner created_by signed_url s3Key lat startLng position_long gps home`)
	privateTexts := []string{
		"n@b.example", "https://h.example/f?X-Amz-Signature=s", "/var/data/f.fit", "Bearer abc12345", "password=hunter two",
		"47.37691, 8.54172", "lat=47.4", "0b9c1f7e-1111-4222-8333-444455556666", strings.Repeat("a1", 20), "user 735190",
	}
	random := rand.New(rand.NewPCG(1, 2))
	var build func(depth int) (full, clean any)
	build = func(depth int) (any, any) {
		switch kind := random.IntN(5); {
		case depth > 0 && kind < 2:
			full, clean := map[string]any{privateKeys[random.IntN(len(privateKeys))]: "Secret"}, map[string]any{}
			for i := range random.IntN(4) {
				key := fmt.Sprint("zone_", i)
				if full[key], clean[key] = build(depth - 1); clean[key] == nil {
					delete(clean, key)
				}
			}
			return full, clean
		case depth > 0 && kind == 2:
			full, clean := make([]any, 3), make([]any, 3)
			for i := range full {
				full[i], clean[i] = build(depth - 1)
			}
			return full, clean
		case kind == 3:
			return privateTexts[random.IntN(len(privateTexts))], nil
		}
		figure := random.Float64()
		return figure, figure
	}
	for range 300 {
		full, clean := build(4)
		in, _ := json.Marshal(full)
		want, _ := json.Marshal(clean)
		if got := projected(t, privacy.Rules{IDs: random.IntN(2) == 0}, string(in)); got != string(want) {
			t.Fatalf("%s\ngives %s\nwant  %s", in, got, want)
		}
	}
}

func FuzzProject(f *testing.F) {
	f.Add("note", `{"a":[1,"b"]}`)
	f.Add("next", `"[[\"x\"]]"`)
	f.Add("activity_id", `1e999`)
	f.Fuzz(func(t *testing.T, key, text string) {
		// Escaped JSON or not, the fuzzer's text must not bring the canary itself.
		if value, _ := (privacy.Rules{}).Project([]byte(text)); strings.Contains(fmt.Sprint(key, text, value), "anary") {
			t.Skip()
		}
		var beside any = text
		if json.Valid([]byte(text)) {
			beside = json.RawMessage(text)
		}
		in, err := json.Marshal(map[string]any{key: []any{beside, map[string]any{"token": "canary", "lat": "canary"}, "canary@b.example"}})
		if err != nil || !json.Valid(in) {
			t.Skip()
		}
		if got := projected(t, privacy.Rules{IDs: true}, string(in)); strings.Contains(got, "canary") {
			t.Errorf("%s gives %s", in, got)
		}
	})
}
