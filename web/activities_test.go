package web_test

import (
	"net/http"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/format/fit/fittest"
)

func TestFilteringAndPagingActivities(t *testing.T) {
	t.Parallel()
	files := [][]byte{fittest.Workout{Start: may(2, 18, 0), Sport: fitness.Running, Name: "Hill repeats", Seconds: 20, Speed: 3}.Bytes(t)}
	for day := 1; day <= 31; day++ {
		files = append(files, fittest.Workout{Start: may(day, 8, 0), Seconds: 20, Speed: 15 - float64(day)/4}.Bytes(t))
	}
	user := athleteWith(t, files...)
	all := user.Get("/activities").Want(http.StatusOK, "32 activities")
	wantText(t, all, "#activities li:first-child", "31 May 2024")

	first := all.Form("/activities").Set("sport", "cycling").Set("sort", "distance").Submit().Want(http.StatusOK, "31 activities")
	wantText(t, first, "#activities li:first-child", "Wed 1 May 2024")
	last := first.Follow("Next page").WantNone("Next page", "Hill repeats")
	wantText(t, last, "#activities", "31 May 2024")
	if seen := slices.Compact(slices.Sorted(slices.Values(slices.Concat(linksOf(first), linksOf(last))))); len(seen) != 31 {
		t.Errorf("the pages hold %d different rides", len(seen))
	}
	if diff := cmp.Diff(linksOf(first), linksOf(last.Follow("First page"))); diff != "" {
		t.Error(diff)
	}

	all.Form("/activities").Set("search", "HILL").Submit().Want(http.StatusOK, "1 activity", "Hill repeats")
	all.Form("/activities").Set("from", "2024-05-02").Set("to", "2024-05-03").Submit().Want(http.StatusOK, "3 activities")
	all.Form("/activities").Set("search", "nowhere").Submit().Want(http.StatusOK, "No activity matches")

	for query, field := range map[string]string{"to=May": "to", "from=2024-05-09&to=2024-05-01": "from", "sport=chess": "sport", "sort=colour": "sort"} {
		if page := user.Get("/activities?" + query).Want(http.StatusBadRequest); page.FieldError(field) == "" {
			t.Errorf("%s: no error beside %s", query, field)
		}
	}
	user.Get("/activities?cursor=nonsense").Want(http.StatusBadRequest, "start again")
}
