package tymewear

import (
	"bytes"
	"cmp"
	"context"
	"encoding/csv"
	"slices"
	"strings"
	"time"

	"github.com/musette/musette/internal/account"
	"github.com/musette/musette/internal/download"
	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/privacy"
	"github.com/musette/musette/internal/provider"
	tw "github.com/musette/musette/internal/provider/tymewear"
	"github.com/musette/musette/internal/tools"
)

// exporter is one kind of file.
type exporter struct {
	source string
	gate   gate
	fetch  func(ctx context.Context, call tools.Call, id string) (tw.Export, error)
	// format is the file name's ending.
	format func(file []byte) string
}

func (t toolset) exportTools() []tools.Tool {
	declare := func(name, title, what string, e exporter) tools.Tool {
		s := spec(name, title, what+" Gives a link that works for ten minutes for whoever has it.")
		// What Tyme Wear puts in a file is not known, so any may hold coordinates.
		s.Raw, s.Location = true, true
		return tools.Declare(s, func(ctx context.Context, call tools.Call, in pagedActivityInput) (object, error) {
			return t.export(ctx, call, e, in)
		})
	}
	live := func(request func(id string) tw.Request) func(context.Context, tools.Call, string) (tw.Export, error) {
		return func(ctx context.Context, call tools.Call, id string) (export tw.Export, err error) {
			err = t.use(ctx, call, func(link provider.Link) (err error) {
				export, err = t.Client.Export(ctx, link, request(id))
				return err
			})
			return export, err
		}
	}
	missing := gateOf(tw.FileUnavailable)
	table := func(route tw.Route) exporter {
		return exporter{"csv_export", missing, live(func(id string) tw.Request { return tw.About(route, id) }), func([]byte) string { return "csv" }}
	}
	return []tools.Tool{
		declare("tw_export_csv", "Export CSV", "Tyme Wear's CSV file of an activity, with its first lines.", table(tw.ExportCSV)),
		declare("tw_export_csv_full", "Export full CSV", "Tyme Wear's full CSV file of an activity, with its first lines.", table(tw.ExportFullCSV)),
		declare("tw_export_fit", "Export FIT", "Tyme Wear's FIT file of an activity.", exporter{fromFile, missing, t.fitFile, func([]byte) string { return "fit" }}),
		declare("tw_export_activity_strap_files", "Export strap files", "The strap's own files of an activity, for accounts with raw data access.",
			exporter{fromStrap, strapGate, live(func(id string) tw.Request { return tw.Request{Route: tw.GetStrapFiles, Arg: id} }), strapFormat}),
	}
}

// fitFile takes the synced file if there is one.
func (t toolset) fitFile(ctx context.Context, call tools.Call, id string) (export tw.Export, err error) {
	var activity tw.Activity
	if _, err = t.document(ctx, call, tw.KindActivity, id, &activity); err != nil {
		return export, err
	}
	for _, key := range activity.Keys {
		if export.File, err = t.History.RecordingFile(ctx, viewer(call), key); !fitness.Is(err, fitness.NotFound) {
			return export, err
		}
	}
	err = t.use(ctx, call, func(link provider.Link) (err error) {
		export, err = t.Client.ExportFIT(ctx, link, id)
		return err
	})
	return export, err
}

func (t toolset) export(ctx context.Context, call tools.Call, e exporter, in pagedActivityInput) (object, error) {
	if err := in.check(); err != nil {
		return nil, err
	}
	export, err := e.fetch(ctx, call, in.ActivityID)
	switch {
	case err != nil:
		return nil, err
	case export.JSON != nil:
		result := shownObject(rules(call), export.JSON)
		return in.page(availability{State: partial, Reason: "json_instead_of_file", Source: e.source}.heading(result))
	case export.File == nil:
		return e.gate.closed(e.source, export.Status).heading(object{}), nil
	}
	format := e.format(export.File)
	file := download.File{
		Name: "tymewear-" + in.ActivityID + "." + format, Content: export.File,
		ContentType: cmp.Or(map[string]string{"csv": "text/csv", "zip": "application/zip"}[format], "application/octet-stream"),
	}
	link, err := t.Downloads.Offer(ctx, call.Caller, download.Needs{Toolset: account.Tymewear, Location: true}, file)
	if err != nil {
		return nil, err
	}
	result := present(e.source).heading(object{
		"download_url": call.SiteURL + download.Path + link.Token, "expires_at": link.ExpiresAt.In(call.User.Zone()).Format(time.RFC3339),
		"file_name": file.Name, "file_size_bytes": len(file.Content), "format": format,
	})
	if format == "csv" {
		result["total_rows"], result["preview"] = bytes.Count(bytes.TrimSpace(file.Content), []byte("\n")), preview(file.Content, rules(call))
	}
	return result, nil
}

// preview gives a table's first lines without their private cells: those under
// a private heading, and those after a private label in a line that is no heading.
func preview(file []byte, r privacy.Rules) []string {
	const mostLines, longestLine, fewestHeadings = 10, 1000, 4
	r.Person = true
	reader := csv.NewReader(bytes.NewReader(file))
	reader.FieldsPerRecord, reader.LazyQuotes = -1, true
	if head := file[:min(len(file), longestLine)]; bytes.Count(head, []byte(";")) > bytes.Count(head, []byte(",")) {
		reader.Comma = ';'
	}
	lines, private := []string{}, []bool(nil)
	for len(lines) < mostLines {
		cells, err := reader.Read()
		if err != nil {
			break
		}
		heading := len(cells) >= fewestHeadings && !slices.ContainsFunc(cells, func(cell string) bool { return strings.TrimLeft(cell, "-0123456789") != cell || cell == "" })
		if len(cells) != len(private) && len(lines) == 1 && len(private) < fewestHeadings {
			private = nil // the first line was no heading after all
		}
		private = append(private, make([]bool, max(0, len(cells)-len(private)))...)
		shown := make([]string, len(cells))
		for i, cell := range cells {
			if !private[i] && (heading || i == 0 || private[i-1] && len(lines) > 0 || !r.Private(cells[i-1])) {
				shown[i] = r.Text(cell)
			}
			private[i] = private[i] || r.Private(cell) && (heading || len(lines) == 0)
		}
		lines = append(lines, fitness.CleanLine(strings.Join(shown, ","), longestLine))
	}
	return lines
}
