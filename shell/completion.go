package shell

import (
	"strings"
	"unicode"

	"github.com/ferro/ferro/interp/complete"
	"github.com/ferro/ferro/interp/front/api"
	"github.com/ferro/ferro/shell/editor"
)

func (sh *Shell) complete(before string) (int, []editor.Candidate) {
	start, found := sh.completeInput(before)
	candidates := make([]editor.Candidate, len(found))
	for i, c := range found {
		candidates[i] = editor.Candidate(c)
	}
	return start, candidates
}

func (sh *Shell) completeInput(before string) (start int, candidates []complete.Candidate) {
	name, _, isCommand := splitCommand(before)
	if !isCommand {
		return complete.Code(sh.session, before)
	}
	nameEnd := strings.Index(before, ":") + 1 + len(name)
	if nameEnd == len(before) {
		candidates = completeCommand(":", name)
		if c, err := findCommand(name); err == nil && len(candidates) == 1 && c.usage != "" {
			candidates[0].Text += " "
		}
		return nameEnd - len(name) - 1, candidates
	}
	c, err := findCommand(name)
	if err != nil {
		return 0, nil
	}
	argument := strings.TrimLeftFunc(before[nameEnd:], unicode.IsSpace)
	start = len(before) - len(argument)
	switch c.takes {
	case takesCode, takesName:
		offset, candidates := complete.Code(sh.session, argument)
		if c.takes == takesName && argument == "" {
			candidates = nil
			for _, name := range exportedNames(api.Package()) {
				candidates = append(candidates, complete.Candidate{Text: name})
			}
		}
		return start + offset, candidates
	case takesPathOrCode:
		if from, paths := complete.Path(before, start); len(paths) > 0 {
			return from, paths
		}
		offset, candidates := complete.Code(sh.session, argument)
		return start + offset, candidates
	case takesPath:
		if c.name == "sh" {
			start += strings.LastIndex(argument, " ") + 1
		}
		return complete.Path(before, start)
	case takesCommand:
		return start, completeCommand("", argument)
	case takesSetting:
		return start, complete.Settings(argument)
	case takesMaster:
		return start, complete.Matching(argument, []complete.Candidate{
			{Text: "local[*]", Detail: "this process, on every core"},
			{Text: "local-cluster[2,1,1024]", Detail: "two workers on this machine, of one core and 1024 MiB each"},
			{Text: "spark://", Detail: "HOST:PORT of a master"},
		})
	case takesPool:
		return sh.completePool(start, argument)
	}
	return 0, nil
}

func completeCommand(colon, typed string) (candidates []complete.Candidate) {
	for _, c := range allCommands() {
		candidates = append(candidates, complete.Candidate{Text: colon + c.name, Detail: c.summary})
	}
	return complete.Matching(colon+typed, candidates)
}

func (sh *Shell) completePool(start int, argument string) (int, []complete.Candidate) {
	if space := strings.LastIndex(argument, " "); space >= 0 {
		return start + space + 1,
			complete.Matching(argument[space+1:], []complete.Candidate{{Text: "weight="}, {Text: "minShare="}})
	}
	var pools []complete.Candidate
	for _, pool := range sh.sc.Status().Pools() {
		pools = append(pools, complete.Candidate{Text: pool.Name})
	}
	return start, complete.Matching(argument, pools)
}
