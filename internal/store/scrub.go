package store

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"time"
)

const (
	// scrubStep is how many pages one transaction looks at.
	scrubStep = 256
	// scrubLimit is the count of pages, 128 GiB of them, from which the page number
	// that opens an overflow page could be taken for the type of a b-tree page.
	scrubLimit = 1 << 25
)

// Scrub zeroes the unallocated middle of each of SQLite's b-tree pages.
// secure_delete zeroes a deleted row where it is, but not the copy that stayed
// behind when the row was moved to another page. VACUUM would do too, and would
// hold the writer until it had copied the whole file.
func (s *Store) Scrub(ctx context.Context) error {
	// Page 1 has a header of its own, and holds only the schema.
	for first, more := 2, s.dialect == SQLite; more; first += scrubStep {
		began := time.Now()
		err := s.Transaction(ctx, func(tx *Store) (err error) {
			more, err = tx.scrubPages(ctx, first)
			return err
		})
		if err == nil && more {
			err = giveWay(ctx, began)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (s *Store) scrubPages(ctx context.Context, first int) (more bool, err error) {
	// With auto_vacuum, which Musette never turns on, there are pointer-map pages
	// that begin as b-tree pages do.
	var count, autoVacuum int
	err = s.write(ctx).Raw("SELECT page_count, auto_vacuum FROM pragma_page_count, pragma_auto_vacuum").Row().Scan(&count, &autoVacuum)
	if err != nil || count >= scrubLimit || autoVacuum != 0 {
		return false, err
	}
	type page struct {
		number int
		data   []byte
	}
	last := min(count, first+scrubStep-1)
	pages, err := scanEach(s.write(ctx).Raw(`WITH RECURSIVE wanted (n) AS (SELECT ? UNION ALL SELECT n + 1 FROM wanted WHERE n < ?)
		SELECT pgno, data FROM wanted CROSS JOIN sqlite_dbpage ON pgno = n WHERE substr(data, 1, 1) IN (x'02', x'05', x'0a', x'0d')`, first, last),
		func(p *page) []any { return []any{&p.number, &p.data} })
	for i := 0; i < len(pages) && err == nil; i++ {
		if gap := unallocated(pages[i].data); slices.ContainsFunc(gap, func(b byte) bool { return b != 0 }) {
			clear(gap)
			err = s.write(ctx).Exec("UPDATE sqlite_dbpage SET data = ? WHERE pgno = ?", pages[i].data, pages[i].number).Error
		}
	}
	return last < count, err
}

// unallocated is the part of a b-tree page between its cell pointers and its
// cells; see "B-tree Pages" in https://sqlite.org/fileformat.html.
func unallocated(page []byte) []byte {
	const leafFlag = 0x08
	header := 12
	if page[0]&leafFlag != 0 {
		header = 8
	}
	from, to := header+2*int(binary.BigEndian.Uint16(page[3:])), int(binary.BigEndian.Uint16(page[5:]))
	if from > to || to > len(page) {
		return nil
	}
	return page[from:to]
}

// EmptyJournal empties SQLite's write-ahead log, whose old frames still hold
// deleted rows. It gives up without an error while a long read, such as a
// backup, needs the log.
func (s *Store) EmptyJournal(ctx context.Context) error {
	if s.dialect != SQLite {
		return nil
	}
	for range 10 {
		if emptied, err := s.truncateJournal(ctx); emptied || err != nil {
			return err
		}
		time.Sleep(50 * time.Millisecond)
	}
	return nil
}

// truncateJournal waits only briefly for readers, since all writers wait with it.
func (s *Store) truncateJournal(ctx context.Context) (emptied bool, err error) {
	conn, err := s.writePool.Conn(ctx)
	if err != nil {
		return false, err
	}
	defer conn.Close()
	// The connection must go back to the pool as it was.
	ctx = context.WithoutCancel(ctx)
	var patience, busy, frames, copied int
	if err := conn.QueryRowContext(ctx, "PRAGMA busy_timeout").Scan(&patience); err != nil {
		return false, err
	}
	if _, err = conn.ExecContext(ctx, "PRAGMA busy_timeout = 20"); err == nil {
		err = conn.QueryRowContext(ctx, "PRAGMA wal_checkpoint(TRUNCATE)").Scan(&busy, &frames, &copied)
	}
	_, restoreErr := conn.ExecContext(ctx, fmt.Sprint("PRAGMA busy_timeout = ", patience))
	return err == nil && busy == 0, errors.Join(err, restoreErr)
}
