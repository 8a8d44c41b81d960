package store

import (
	"context"
	"database/sql"
	"fmt"
	"math"
	"strings"
	"unicode/utf8"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"
	"gorm.io/gorm"
)

// Mended counts, by "table.column", the texts that had a NUL or invalid UTF-8.
// SQLite stores those; in PostgreSQL each such byte has become U+FFFD.
type Mended map[string]int

// Load replaces all rows of a PostgreSQL database with those of the copy, in
// one transaction, and then migrates it.
func (u Unused) Load(ctx context.Context, c Copy) (Mended, error) {
	contents, err := c.Contents(ctx)
	if err != nil {
		return nil, err
	}
	// Rows move between equal schemas, and no migration can be undone.
	version := max(u.Schema.Current, contents.Schema.Current)
	for _, db := range []*Store{c.db, u.PostgreSQL} {
		if err := db.migrateTo(ctx, version); err != nil {
			return nil, err
		}
	}
	conn, err := u.PostgreSQL.writePool.Conn(ctx)
	if err != nil {
		return nil, err
	}
	defer conn.Close()
	l := loader{from: c, conn: conn, mended: Mended{}}
	pinned := u.PostgreSQL.write(ctx).Session(&gorm.Session{Context: ctx})
	pinned.Statement.ConnPool = conn
	if err := pinned.Transaction(func(tx *gorm.DB) error { return l.load(ctx, u.PostgreSQL.on(tx)) }); err != nil {
		return nil, err
	}
	return l.mended, u.PostgreSQL.migrateTo(ctx, math.MaxInt64)
}

type loader struct {
	from Copy
	// conn is that of the transaction. COPY needs the driver's own interface.
	conn   *sql.Conn
	mended Mended
}

func (l loader) load(ctx context.Context, tx *Store) error {
	tables, err := l.from.tables(ctx)
	if err != nil {
		return err
	}
	all := quoted(tableNames(tables)...)
	if err := tx.write(ctx).Exec(noTimeouts + "; TRUNCATE river_job, river_leader, " + all).Error; err != nil {
		return err
	}
	for _, t := range tables {
		if err := l.copyTable(ctx, t); err != nil {
			return fmt.Errorf("copy the table %s: %w", t.name, err)
		}
	}
	identities, err := tx.identities(ctx, tables)
	if err != nil {
		return err
	}
	for _, id := range identities {
		var last int64
		err := l.from.db.read(ctx).Raw("SELECT MAX(COALESCE(MAX("+quoted(id.ColumnName)+"), 0), COALESCE((SELECT seq FROM sqlite_sequence WHERE name = ?), 0)) FROM "+
			quoted(id.TableName), id.TableName).Scan(&last).Error
		if err == nil { // unlike setval, this is rolled back with the rest
			err = tx.write(ctx).Exec(fmt.Sprintf("ALTER SEQUENCE %s RESTART WITH %d", id.Sequence, last+1)).Error
		}
		if err != nil {
			return err
		}
	}
	if err := copyJobs(ctx, l.from.db, tx); err != nil {
		return err
	}
	return tx.write(ctx).Exec("ANALYZE " + all).Error
}

func (l loader) copyTable(ctx context.Context, t table) error {
	rows, err := l.from.db.readTable(ctx, t)
	if err != nil {
		return err
	}
	defer rows.Close()
	rows.text = func(column, text string) string {
		if utf8.ValidString(text) && !strings.Contains(text, "\x00") {
			return text
		}
		l.mended[t.name+"."+column]++
		return strings.ReplaceAll(string([]rune(text)), "\x00", string(utf8.RuneError))
	}
	return l.conn.Raw(func(driver any) error {
		_, err := driver.(*stdlib.Conn).Conn().CopyFrom(ctx, pgx.Identifier{t.name}, t.columnNames(), rows)
		return err
	})
}
