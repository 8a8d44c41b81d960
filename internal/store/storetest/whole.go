package storetest

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/musette/musette/internal/store"
)

// Layout has the sorted columns of each table.
type Layout map[string][]string

// LayoutOf leaves out the tables of goose and the job queue.
func LayoutOf(t testing.TB, db *store.Store) Layout {
	t.Helper()
	query := "SELECT m.name, c.name FROM sqlite_master m, pragma_table_xinfo(m.name) c WHERE m.type = 'table' ORDER BY 1, 2"
	if db.Dialect() == store.PostgreSQL {
		query = `SELECT table_name, column_name FROM information_schema.columns JOIN information_schema.tables USING (table_schema, table_name)
			WHERE table_schema = current_schema() AND table_type = 'BASE TABLE' ORDER BY 1, 2`
	}
	layout := Layout{}
	for _, line := range Rows(t, db, query) {
		table, column, _ := strings.Cut(line, " ")
		if prefix, _, _ := strings.Cut(table, "_"); prefix != "sqlite" && prefix != "goose" && prefix != "river" {
			layout[table] = append(layout[table], column)
		}
	}
	return layout
}

// Contents gives each table's rows as sorted lines, which are the same on both databases.
func (l Layout) Contents(t testing.TB, db *store.Store) map[string][]string {
	t.Helper()
	contents := map[string][]string{}
	for table, columns := range l {
		contents[table] = portableRows(t, db, table, columns)
	}
	return contents
}

func portableRows(t testing.TB, db *store.Store, table string, columns []string) (lines []string) {
	t.Helper()
	rows, err := db.Pool().QueryContext(t.Context(), fmt.Sprintf(`SELECT t."%s" FROM %s t`, strings.Join(columns, `", t."`), table))
	if err != nil {
		t.Fatalf("%s: %v", table, err)
	}
	defer rows.Close()
	for rows.Next() {
		cells := make([]any, len(columns))
		for i := range cells {
			cells[i] = new(portable)
		}
		if err := rows.Scan(cells...); err != nil {
			t.Fatal(err)
		}
		var line strings.Builder
		for i, cell := range cells {
			fmt.Fprintf(&line, "%s=%s ", columns[i], *cell.(*portable))
		}
		lines = append(lines, line.String())
	}
	if err := rows.Err(); err != nil {
		t.Fatal(err)
	}
	slices.Sort(lines)
	return lines
}

// portable is a value as text. Times have PostgreSQL's microseconds.
type portable string

func (p *portable) Scan(value any) error {
	switch v := value.(type) {
	case bool:
		value = map[bool]int{true: 1}[v]
	case time.Time:
		value = v.UTC().Truncate(time.Microsecond).Format(time.RFC3339Nano)
	case []byte:
		value = fmt.Sprintf("blob:%.8x", sha256.Sum256(v))
	case string:
		value = fmt.Sprintf("%q", v)
	}
	*p = portable(fmt.Sprint(value))
	return nil
}
