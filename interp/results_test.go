package interp_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// A job reads only the fields that the driver goes on to use. The one bad value, in Broken, shows which those are.
func TestAnActionReadsTheFieldsThatItsCallerUses(t *testing.T) {
	path := filepath.Join(t.TempDir(), "rows.csv")
	if err := os.WriteFile(path, []byte("ID,Name,Broken\n1,ann,x\n2,bob,2\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	sh := newShell(t, "ferro.tier=interpreted")
	sh.enter(fmt.Sprintf(`type Named struct{ Name string }
type Row struct { ID int; Named; Broken int }
func (r Row) Label() string { return r.Name }
func (n Named) Upper() string { return strings.ToUpper(n.Name) }
rows := sc.CSVFile[Row](%q)
var kept []Row`, path))
	const readsAll = "is not a number"
	for program, want := range map[string]string{
		`fmt.Println(rows.First().Name, rows.Take(2)[1].ID)`:                                       "ann 2",
		`for _, r := range rows.Collect() { fmt.Print(r.Named.Upper(), r.ID) }`:                    "ANN1BOB2",
		`{ all := rows.TopBy(2, r => r.ID); rest := all[1:]; r := rest[0]; fmt.Println(r.Named) }`: "{ann}",
		`{ all := rows.Collect(); for i := range all { func() { fmt.Print(all[i].Name) }() } }`:    "annbob",
		`fmt.Println(rows.KeyBy(r => r.ID).Take(2)[1].Value.Name)`:                                 "bob",

		`fmt.Println(rows.First().Name, rows.First().Broken)`:                    readsAll,
		`fmt.Println(rows.First().Label())`:                                      readsAll,
		`fmt.Println(len(rows.Collect()))`:                                       readsAll,
		`first := rows.First(); fmt.Println(first.Name)`:                         readsAll,
		`{ all := rows.Collect(); kept = all[:1]; fmt.Println(all[0].ID) }`:      readsAll,
		`{ all := rows.Collect(); p := &all[0]; fmt.Println(all[0].ID, *p) }`:    readsAll,
		`{ var r Row; for _, r = range rows.Collect() { _ = r.ID } }`:            readsAll,
		`{ all := rows.Take(2); fmt.Println(all[0].ID, all[0] == all[1]) }`:      readsAll,
		`{ len := fmt.Sprint; all := rows.Take(2); _ = len(all) + all[0].Name }`: readsAll,
	} {
		if got := sh.enter(program); !strings.Contains(got, want) {
			t.Errorf("%s\ngave %s\nwant %s", program, got, want)
		}
	}
}
