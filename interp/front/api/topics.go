package api

import (
	"regexp"
	"strings"
)

// Topic is a group of the names that users see.
type Topic struct {
	Title string
	Names []string
}

// Topics lists every public name, in the order of the manual.
func Topics() (topics []Topic) {
	declaration := regexp.MustCompile(`(?m)^(?:func|type|const) ([A-Z]\w*)`)
	for _, title := range []string{"Types", "Scalars", "Context", "Transformations", "Pairs", "Actions", "Handles"} {
		content, _ := embedded.ReadFile("decls/" + strings.ToLower(title) + ".go.txt")
		topic := Topic{Title: title}
		for _, match := range declaration.FindAllSubmatch(content, -1) {
			topic.Names = append(topic.Names, string(match[1]))
		}
		topics = append(topics, topic)
	}
	return topics
}
