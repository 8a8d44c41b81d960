package store

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"gorm.io/gorm"

	"github.com/musette/musette/internal/fitness"
)

// rowSource is a query: GORM's, or a brief one.
type rowSource interface {
	Row() *sql.Row
	Rows() (*sql.Rows, error)
}

// briefQuery goes straight to the driver.
type briefQuery struct {
	ctx    context.Context
	pool   gorm.ConnPool
	text   string
	values []any
}

// brief is for the reads of everyday calls, which take less time than GORM needs to
// build them. Each ? is one value, never a list. On SQLite such a read runs to its end
// once begun, since watching its context would cost two goroutines.
func (s *Store) brief(ctx context.Context, text string, values ...any) briefQuery {
	if s.dialect == PostgreSQL {
		for n := range values {
			text = strings.Replace(text, "?", "$"+strconv.Itoa(n+1), 1)
		}
	} else if ctx.Err() == nil {
		ctx = context.WithoutCancel(ctx)
	}
	return briefQuery{ctx, s.reader.Statement.ConnPool, text, values}
}

// oneOf gives a brief query the list for an IN, and its values.
func oneOf[Item any](items []Item) (list string, values []any) {
	for _, item := range items {
		values = append(values, item)
	}
	return "(" + cmp.Or(strings.TrimPrefix(strings.Repeat(", ?", len(items)), ", "), "NULL") + ")", values
}

func (q briefQuery) Row() *sql.Row { return q.pool.QueryRowContext(q.ctx, q.text, q.values...) }

func (q briefQuery) Rows() (*sql.Rows, error) { return q.pool.QueryContext(q.ctx, q.text, q.values...) }

// scanFields reads one row, or returns a NotFound error with this message.
func scanFields(query rowSource, message string, fields ...any) error {
	err := query.Row().Scan(fields...)
	if errors.Is(err, sql.ErrNoRows) {
		return fitness.Errorf(fitness.NotFound, "%s", message)
	}
	return err
}

// scanEach reads every row of a query into the fields of a new item.
func scanEach[Item any](query rowSource, fields func(*Item) []any) ([]Item, error) {
	var row, empty Item
	into := fields(&row)
	return scanRows(query, func(rows *sql.Rows, item *Item) error {
		err := rows.Scan(into...)
		*item, row = row, empty
		return err
	})
}

// scanRows is scanEach for rows that need more than scanning.
func scanRows[Item any](query rowSource, read func(*sql.Rows, *Item) error) ([]Item, error) {
	rows, err := query.Rows()
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	var items []Item
	for rows.Next() {
		var item Item
		items = append(items, item)
		if err := read(rows, &items[len(items)-1]); err != nil {
			return nil, err
		}
	}
	return items, rows.Err()
}

// scanAll is scanRows for a query's text.
func scanAll[Item any](ctx context.Context, s *Store, read func(*sql.Rows, *Item) error, query string, values ...any) ([]Item, error) {
	return scanRows(s.read(ctx).Raw(query, values...), read)
}

// DecodeJSON reads what Musette itself has stored, over twice as fast as encoding/json.
// Names must match in case too.
func DecodeJSON(text []byte, into any) error {
	return json.Unmarshal(text, into, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
}

// fromJSON scans a column of JSON. NULL leaves the value as it is.
type fromJSON struct{ into any }

func (f fromJSON) Scan(column any) error {
	switch text := column.(type) {
	case nil:
		return nil
	case string:
		return DecodeJSON([]byte(text), f.into)
	case []byte:
		return DecodeJSON(text, f.into)
	}
	return fmt.Errorf("a column of JSON holds %T", column)
}
