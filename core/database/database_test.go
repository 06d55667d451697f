package database

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func TestPasswordsAreHiddenInEachKindOfDSN(t *testing.T) {
	for _, dsn := range []string{
		"postgres://ann:hush@db/shop", "postgres://ann:hu%73h@db", "postgres://db/shop?sslmode=off&password=hush&x=1",
		"host=db password=hush user=ann", "host=db password = 'hush'", "ann:hush@tcp(db:3306)/shop",
		"server=db;PWD=hush;x=1", "file:a.db?_auth_pass=hush",
	} {
		if got := (Source{DSN: dsn}).hide("cannot use " + dsn + ", nor hush"); strings.Contains(got, "hu") {
			t.Errorf("%s: got %s", dsn, got)
		}
	}
}

func TestCutsRiseWithinTheBounds(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pick := func() int64 {
		return []int64{math.MinInt64, math.MaxInt64, random.Int64N(9) - 4, int64(random.Uint64())}[random.IntN(4)]
	}
	for range 1000 {
		from, to, count := pick(), pick(), 1+random.IntN(12)
		cuts := integerCuts(from, to, count)
		inside := len(cuts) == 0 || cuts[0] > from && cuts[len(cuts)-1] <= to
		roomy := from < to && uint64(to-from) >= uint64(count)
		if !slices.IsSorted(cuts) || !inside || len(cuts) >= count || roomy && len(cuts) != count-1 {
			t.Fatalf("%d ranges from %d to %d have the cuts %v", count, from, to, cuts)
		}
	}
}

func TestNamesAreQuoted(t *testing.T) {
	for driver, want := range map[string]string{"pgx": `"s"."a""; drop` + "`" + `"`, "sqlite": "`s`.`a\"; drop```"} {
		if got := (Output{Source: Source{Driver: driver}, Table: "s.a\"; drop`"}).target(); got != want {
			t.Errorf("%s: got %s, want %s", driver, got, want)
		}
	}
}
