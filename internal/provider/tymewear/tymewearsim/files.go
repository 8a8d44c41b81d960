package tymewearsim

import (
	"archive/zip"
	"bytes"
	"cmp"
	"compress/gzip"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"time"
)

// link is a file behind a signed address.
type link struct {
	content []byte
	until   time.Time
}

func (s *Simulator) routeFiles() {
	s.route("POST /v2/api/activities/export-csv/", func(c call) { exportCSV(c, 5) })
	s.route("POST /v2/api/activities/export-csv-full/", func(c call) { exportCSV(c, 1) })
	s.route("POST /v2/api/activities/export-fit/", func(c call) {
		if status := c.variants.ExportFITStatus; status != 0 {
			c.refuse(status)
		} else if a := c.namedActivity(); a != nil {
			sendFIT(c, a)
		}
	})
	s.routeActivity("GET /api/activities/{activity}/fit/", func(c call, a *Activity) {
		if c.variants.ExportFITStatus == 0 {
			c.refuse(http.StatusNotFound)
			return
		}
		sendFIT(c, a)
	})
	s.route("PATCH /api/activities/third-party/{copy}/", replaceFIT)
}

func sendFIT(c call, a *Activity) {
	if a.FIT == nil || a.Processing {
		c.refuse(http.StatusNotFound)
		return
	}
	content, err := a.FIT()
	if err != nil {
		c.refuse(http.StatusInternalServerError)
		return
	}
	if c.variants.Gzip {
		var packed bytes.Buffer
		writer := gzip.NewWriter(&packed)
		_, _ = writer.Write(content)
		_ = writer.Close()
		content = packed.Bytes()
	}
	if c.variants.LinkField == "" {
		c.sendFile("application/octet-stream", content)
		return
	}
	c.issued++
	path := fmt.Sprintf("/exports/%d.fit", c.issued)
	c.links[path] = link{content, c.now().Add(time.Hour)}
	c.send(object{c.variants.LinkField: c.filesURL + path + "?X-Amz-Signature=" + canarySignature})
}

// Files is the host of the signed links, to be served at the address of
// SetFilesURL. It refuses a request that brings the API's token. A link works once.
func (s *Simulator) Files() http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		defer s.mu.Unlock()
		file, query := s.links[r.URL.Path], r.URL.Query()
		switch hops, _ := strconv.Atoi(query.Get("hops")); {
		case r.Header.Get("Authorization") != "":
			http.Error(w, "<Error><Code>InvalidArgument</Code></Error>", http.StatusBadRequest)
		case query.Get("X-Amz-Signature") != canarySignature || !s.now().Before(file.until):
			http.Error(w, "<Error><Code>AccessDenied</Code></Error>", http.StatusForbidden)
		case hops < s.variants.LinkRedirects:
			query.Set("hops", strconv.Itoa(hops+1))
			http.Redirect(w, r, r.URL.Path+"?"+query.Encode(), http.StatusTemporaryRedirect)
		default:
			delete(s.links, r.URL.Path)
			_, _ = w.Write(file.content)
		}
	})
}

// replaceFIT takes a new file for the partner's copy of an activity.
func replaceFIT(c call) {
	n, _ := strconv.Atoi(c.r.PathValue("copy"))
	if n -= firstCopy; n < 0 || n >= len(c.user.Activities) {
		c.refuse(http.StatusNotFound)
		return
	}
	file, _, err := c.r.FormFile("fit_file")
	if err != nil {
		c.refuse(http.StatusBadRequest)
		return
	}
	defer file.Close()
	content, err := io.ReadAll(file)
	c.user.Activities[n].FIT = func() ([]byte, error) { return content, err }
	c.send(object{"id": firstCopy + n})
}

// exportCSV writes a row for each step of seconds.
func exportCSV(c call, step int) {
	switch a := c.namedActivity(); {
	case a == nil:
	case a.Processed == nil || c.variants.CSVAs == "html":
		c.sendPage(http.StatusOK)
	case c.variants.CSVAs == "json":
		c.send(object{"status": "queued"})
	default:
		file := []byte("time,ve,br,hr,athlete_name,email,serial,lat,lon\n")
		for i, s := range a.Processed() {
			if i%step == 0 {
				file = fmt.Appendf(file, "%d,%v,%v,%v,%s,%s,%s,%v,%v\n", i, s.VE, s.BR, s.HR, canaryFirstName, canaryEmail, canarySerial, canaryLat, canaryLon)
			}
		}
		c.sendFile("text/csv", file)
	}
}

func strapFiles(c call, _ *Activity) {
	switch {
	case !c.user.RawAccess:
		c.refuse(cmp.Or(c.variants.StrapStatus, http.StatusForbidden))
	case c.variants.BinaryStrap:
		var file bytes.Buffer
		archive := zip.NewWriter(&file)
		if entry, err := archive.CreateHeader(&zip.FileHeader{Name: "strap.bin"}); err == nil {
			_, _ = io.WriteString(entry, canarySerial)
		}
		_ = archive.Close()
		c.sendFile("application/zip", file.Bytes())
	default:
		c.send(object{"files": []object{{"kind": "breathing", "size": 2048, "s3_path": "/straps/" + canarySerial + ".bin"}}})
	}
}
