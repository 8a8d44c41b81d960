package store_test

import (
	"fmt"
	"testing"

	"github.com/musette/musette/internal/store"
)

func TestKeptStatementsCanNestFailAndOverflow(t *testing.T) {
	db, err := store.Open(t.Context(), "", t.TempDir())
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	must(err)
	defer func() { must(db.Close()) }()
	tx, err := db.Pool().Begin()
	must(err)
	_, err = tx.Exec("CREATE TABLE numbers (n INTEGER PRIMARY KEY)")
	must(err)
	for turn, n := range []int{1, 2, 2, 3} {
		if _, err := tx.Exec("INSERT INTO numbers VALUES (?)", n); (err != nil) != (turn == 2) {
			t.Errorf("insert %d gives %v", turn, err)
		}
	}

	// Each row runs the query that it comes from, and more others than a connection keeps.
	const from = "SELECT n FROM numbers WHERE n >= ? ORDER BY n"
	rows, err := tx.Query(from, 1)
	must(err)
	defer rows.Close()
	var got []int
	for rows.Next() {
		var outer, inner, sum int
		must(rows.Scan(&outer))
		must(tx.QueryRow(from, 4-outer).Scan(&inner))
		for n := range 200 {
			if must(tx.QueryRow(fmt.Sprint("SELECT ? + ", n), outer).Scan(&sum)); sum != outer+n {
				t.Fatalf("%d + %d gives %d", outer, n, sum)
			}
		}
		got = append(got, outer, inner)
	}
	if must(rows.Err()); fmt.Sprint(got) != "[1 3 2 2 3 1]" {
		t.Errorf("got %v", got)
	}
	must(tx.Commit())
}
