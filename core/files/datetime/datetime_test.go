package datetime

import (
	"strings"
	"testing"
	"time"
)

func zoneNamed(t testing.TB, name string) *time.Location {
	zone, err := time.LoadLocation(name)
	if err != nil {
		t.Fatal(err)
	}
	return zone
}

func pattern(t testing.TB, text string) *Pattern {
	p, err := NewPattern(text)
	if err != nil {
		t.Fatalf("%s: %v", text, err)
	}
	return p
}

// reads takes the time in UTC that each text gives, or a part of its error.
func reads(t *testing.T, r Reader, wants map[string]string) {
	t.Helper()
	if r.Zone == nil {
		r.Zone = time.UTC
	}
	for text, want := range wants {
		instant, err := r.Read(text)
		got := instant.UTC().Format("2006-01-02 15:04:05.999999999")
		if err == nil && got != want || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %s, %v; want %s", text, got, err, want)
		}
	}
}

const day, afternoon = "2026-03-25 00:00:00", "2026-03-25 14:30:00"

func TestSpellingsWithOneMeaning(t *testing.T) {
	wants := map[string]string{
		"2026-03-25 14:30:00.25": afternoon + ".25", "2026-03-25 14:30:00,1234567891": afternoon + ".123456789",
		"3/3/2026": "2026-03-03 00:00:00", "5-Mar-99": "1999-03-05 00:00:00", "3/25/26 12:05 am": "2026-03-25 00:05:00",
		"04/03/2026": "day first or month first", "25/03/26": "short year", "5-Mar-55": "either century",
		"2026-02-30": "exists", "2026-13-01": "exists", "31/31/2026": "exists", "2026-03-25 25:00": "exists",
		"46106": "serial number", "1.2.10": "not a date", "2026-03-25 x": "not a date", "2026-03": "not a date",
		"2026-03-25 14:30:00 EST": "timeZone=",
	}
	for _, text := range []string{
		"2026-03-25", "2026/3/25", "20260325", "25 Mar 2026", "25-MAR-2026", "March 25, 2026", "25.03.2026", "3/25/2026",
		"25-Mar-26", "3/25/26", "25MAR2026", "Wednesday, March 25, 2026", "2026年3月25日", "25. March 2026",
	} {
		wants[text] = day
	}
	for _, text := range []string{
		"2026-03-25T14:30:00Z", "2026-03-25 14:30", "2026-03-25 15:30:00+01", "3/25/2026 2:30 PM", "3/25/2026 2:30pm",
		"25/Mar/2026:15:30:00 +0100", "Wed, 25 Mar 2026 14:30:00 GMT", "2026-03-25 15:30:00 +0100 CET", "20260325T143000Z",
		"Wed Mar 25 15:30:00 +0100 2026", "Wed Mar 25 14:30:00 2026", "2026-03-25T15:30+01:00[Europe/Oslo]",
		"2026-03-25 10:30:00 America/New_York", "2026-03-25 20:00:00+05:30", "2026-03-25 16:30 GMT+2",
	} {
		wants[text] = afternoon
	}
	reads(t, Reader{}, wants)
}

func TestOtherDatesSettleTheOrder(t *testing.T) {
	var orders Orders
	for _, text := range []string{"04/03/26", "5/3/26", "25/03/26 10:00", "03/25/26", "text"} {
		orders = orders.Narrow(OrdersOf(text))
	}
	reads(t, Reader{Orders: orders}, map[string]string{
		"04/03/26": "2026-03-04 00:00:00", "25/03/26": day, "03/25/26": "another order", "2026-03-25": day,
	})
}

func TestClockChangesAreResolvedAsInJava(t *testing.T) {
	reads(t, Reader{Zone: zoneNamed(t, "America/Santiago")}, map[string]string{"2026-09-06": "2026-09-06 04:00:00"})
	reads(t, Reader{Zone: zoneNamed(t, "Europe/Oslo")}, map[string]string{
		"2026-03-29 02:30": "2026-03-29 01:30:00", "2026-10-25 02:30": "2026-10-25 00:30:00",
		"2026-10-25 03:00": "2026-10-25 02:00:00", "2026-10-25 02:30 CET": "2026-10-25 01:30:00",
	})
	for _, format := range []string{"dd.MM.yyyy HH:mm", "02.01.2006 15:04"} {
		reads(t, Reader{Zone: zoneNamed(t, "America/New_York"), Patterns: []*Pattern{pattern(t, format)}},
			map[string]string{"08.03.2026 02:30": "2026-03-08 07:30:00", "01.11.2026 01:30": "2026-11-01 05:30:00"})
	}
}

func TestReadingWithAPattern(t *testing.T) {
	for format, wants := range map[string]map[string]string{
		"dd.MM.yyyy":              {"25.03.2026": day, "2026-03-25": day, "03/25/2026": "does not match"},
		"M/d/yy 'at' h:mm a":      {"3/25/26 at 2:30 pm": afternoon, "3/25/75 at 2:30 PM": "2075-03-25 14:30:00"},
		"2006-02-01":              {"2026-25-03": day, "2026-03-25": "does not match"},
		"dd.MM.yyyy HH:mm:ss.SSS": {"25.03.2026 14:30:05.7": "2026-03-25 14:30:05.7"},
		"yyyyMMddHHmmssSSS":       {"20260325143000250": afternoon + ".25"},
		"yyyy_DDD[ HH:mm:ss][X]":  {"2026_084": day, "2026_084 20:00:00.5+0530": afternoon + ".5", "2026_366": "match"},
	} {
		reads(t, Reader{Patterns: []*Pattern{pattern(t, format)}}, wants)
	}
}

func TestWritingWithAPattern(t *testing.T) {
	instant := time.Date(2026, 3, 5, 0, 4, 9, 78_900_000, zoneNamed(t, "Asia/Kolkata"))
	for format, want := range map[string]string{
		"X XX XXX x Z": "+0530 +0530 +05:30 +0530 +0530", "ssSSS": "09078", "yyyy_M_d": "2026_3_5",
		"H h K k a":                "0 12 0 24 AM",
		"EEE EEEE MMM MMMM yy DDD": "Thu Thursday Mar March 26 064", "'Q1 o''clock' z VV": "Q1 o'clock IST Asia/Kolkata",
		"02.01.2006": "05.03.2026",
	} {
		if got := string(pattern(t, format).Append(nil, instant)); got != want {
			t.Errorf("%s: got %s, want %s", format, got, want)
		}
	}
}

func TestMistakenPatterns(t *testing.T) {
	for format, want := range map[string]string{
		"%Y-%m-%d": "Spark pattern", "yyyy-mm-dd": "mm is the minute", "hh:mm": "AM or PM", "YYYY": "YYYY is not",
		"yyyy'": "not closed", "2026-03-25": "Go layout", "yyyy]": "no [",
	} {
		if _, err := NewPattern(format); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", format, err, want)
		}
	}
}

// FuzzReader holds the reader to package time on RFC 3339, and has no pattern or text make it panic.
func FuzzReader(f *testing.F) {
	f.Add("2026-03-25T14:30:00.5+01:00", "yyyy-MM-dd['T'HH:mm:ss.SSSXXX]")
	f.Add("Wed, 25 Mar 2026 2:30 PM GMT+1", "EEE, d MMM yyyy h:mm a z")
	f.Fuzz(func(t *testing.T, text, format string) {
		r := Reader{Zone: time.UTC}
		got, err := r.Read(text)
		if want, wantErr := time.Parse(time.RFC3339, text); err == nil && wantErr == nil && !got.Equal(want) {
			t.Fatalf("%q gave %v, want %v", text, got, want)
		}
		if p, err := NewPattern(format); err == nil {
			r.Patterns = []*Pattern{p}
			_, _ = r.Read(text)
			_, _ = r.Read(string(p.Append(nil, got)))
		}
	})
}
