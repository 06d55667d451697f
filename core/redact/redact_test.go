package redact

import (
	"strings"
	"testing"
)

func TestURLs(t *testing.T) {
	// A password stands between « and ».
	for _, marked := range []string{
		"postgres://ann:«hush»@db:5432/shop", "redis://:«hush»@cache", "https://ann@example.com:«p@ss:w#rd»@host/a@b",
		"s3a://AKIA:«ab/cd+ef»@bucket/key", "ann:«hush»@tcp(db:3306)/shop", "http://a:«x»@one,http://b:«y»@two",
		"jdbc:postgresql://db/shop?user=ann&password=«hush»&ssl=true", "jdbc:sqlserver://db;user=ann;Pwd=«hush»;x=1",
		"https://host/a.csv?X-Amz-Signature=«0f»&X-Amz-Security-Token=«ab»",
		`sc.TextFile("https://ann:«hush»@host/a.txt").Filter(s => s == "a@b")`,
		`f("host=db password=«hush» user=ann")`, "host=db password=«'a b'»",
		"http://host:8080/people/ann@example.com", "ssh://git@host:22/x", `f("http://host:80", "a@b")`,
		"spark://h1:7077,h2:7077", "s3a://bucket/at=10:30/a@b", "ann@example.com", "",
	} {
		text := strings.NewReplacer("«", "", "»", "").Replace(marked)
		var want string
		for i, part := range strings.Split(strings.ReplaceAll(marked, "»", "«"), "«") {
			if i%2 == 1 {
				part = Mask
			}
			want += part
		}
		if got := URLs(text); got != want || URLs(got) != want {
			t.Errorf("%s\n got %s, and then %s\nwant %s", text, got, URLs(got), want)
		}
	}
}
