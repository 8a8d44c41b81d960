package store

import (
	"context"
	"database/sql"
	"fmt"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/pressly/goose/v3"
)

// table is one of Musette's, as the SQLite file describes it. Both dialects
// have the same tables and columns at each version, so a new one needs no code.
type table struct {
	name string
	// columns leaves out the generated ones.
	columns []column
	// parents are the other tables that its foreign keys name.
	parents []string
}

type column struct {
	Name string
	// Type is as declared: TEXT, BLOB, BOOLEAN, DATETIME or a kind of number.
	Type string
}

func quoted(names ...string) string {
	each := make([]string, len(names))
	for i, name := range names {
		each[i] = pgx.Identifier{name}.Sanitize()
	}
	return strings.Join(each, ", ")
}

func tableNames(tables []table) (names []string) {
	for _, t := range tables {
		names = append(names, t.name)
	}
	return names
}

func (t table) columnNames() (names []string) {
	for _, c := range t.columns {
		names = append(names, c.Name)
	}
	return names
}

// tables lists all but those of goose and the job queue, each after its parents.
func (c Copy) tables(ctx context.Context) (ordered []table, err error) {
	var names []string
	err = c.db.read(ctx).Raw(`SELECT name FROM sqlite_master WHERE type = 'table'
		AND name NOT GLOB 'sqlite_*' AND name NOT GLOB 'river_*' AND name <> ? ORDER BY name`, goose.DefaultTablename).Scan(&names).Error
	waiting := make([]table, len(names))
	for i := 0; i < len(names) && err == nil; i++ {
		t := &waiting[i]
		t.name = names[i]
		if err = c.db.read(ctx).Raw("SELECT name, type FROM pragma_table_xinfo(?) WHERE hidden = 0", t.name).Scan(&t.columns).Error; err == nil {
			err = c.db.read(ctx).Raw(`SELECT "table" FROM pragma_foreign_key_list(?) WHERE "table" <> ?`, t.name, t.name).Scan(&t.parents).Error
		}
	}
	for err == nil && len(waiting) > 0 {
		next := slices.IndexFunc(waiting, func(t table) bool {
			return !slices.ContainsFunc(waiting, func(other table) bool { return slices.Contains(t.parents, other.name) })
		})
		if next < 0 {
			return nil, fmt.Errorf("the foreign keys of %s form a circle", quoted(tableNames(waiting)...))
		}
		ordered, waiting = append(ordered, waiting[next]), slices.Delete(waiting, next, next+1)
	}
	return ordered, err
}

// tableRows reads a table a row at a time, as values that either dialect takes.
// It is a pgx.CopyFromSource.
type tableRows struct {
	*sql.Rows
	table table
	// text, if set, rewrites each value of a TEXT column.
	text func(column, value string) string
}

func (s *Store) readTable(ctx context.Context, t table) (tableRows, error) {
	//nolint:rowserrcheck // by whoever reads them
	rows, err := s.reader.Statement.ConnPool.QueryContext(ctx, "SELECT "+quoted(t.columnNames()...)+" FROM "+quoted(t.name))
	return tableRows{Rows: rows, table: t}, err
}

// Values goes by the declared types, since SQLite stores any value in any column.
func (r tableRows) Values() ([]any, error) {
	values, targets := make([]any, len(r.table.columns)), make([]any, len(r.table.columns))
	for i := range values {
		targets[i] = &values[i]
	}
	if err := r.Scan(targets...); err != nil {
		return nil, err
	}
	for i, c := range r.table.columns {
		switch value := values[i].(type) {
		case int64:
			if c.Type == "BOOLEAN" {
				values[i] = value != 0
			}
		case string:
			if c.Type == "BLOB" {
				values[i] = []byte(value)
			}
		case []byte:
			if c.Type == "TEXT" {
				values[i] = string(value)
			}
		}
		if text, ok := values[i].(string); ok && r.text != nil {
			values[i] = r.text(c.Name, text)
		}
	}
	return values, nil
}

// identity is a column of PostgreSQL's that numbers rows. Its count is copied
// too, so that the id of a deleted row is never given to another.
type identity struct{ TableName, ColumnName, Sequence string }

func (s *Store) identities(ctx context.Context, tables []table) (all []identity, err error) {
	err = s.read(ctx).Raw(`SELECT table_name, column_name, pg_get_serial_sequence(quote_ident(table_name), column_name) AS sequence
		FROM information_schema.columns WHERE table_schema = current_schema() AND is_identity = 'YES' AND table_name IN ?`, tableNames(tables)).Scan(&all).Error
	return all, err
}

// copyJobs queues anew the jobs that have not finished. The queue's tables
// differ between the dialects, and hold nothing else worth keeping.
func copyJobs(ctx context.Context, from, to *Store) error {
	if found, err := from.hasTable(ctx, "river_job"); err != nil || !found {
		return err
	}
	asText, fromText := "json(args)", "CAST(? AS jsonb)"
	if from.dialect == PostgreSQL {
		asText, fromText = "CAST(args AS text)", "jsonb(?)"
	}
	rows, err := from.read(ctx).Raw("SELECT kind, queue, max_attempts, " + asText + " FROM river_job WHERE finalized_at IS NULL ORDER BY id").Rows()
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		var kind, queue, args string
		var attempts int
		if err := rows.Scan(&kind, &queue, &attempts, &args); err != nil {
			return err
		}
		err := to.write(ctx).Exec("INSERT INTO river_job (state, kind, queue, max_attempts, args) VALUES ('available', ?, ?, ?, "+fromText+")", kind, queue, attempts, args).Error
		if err != nil {
			return err
		}
	}
	return rows.Err()
}
