package termtext

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

const longestMarkdownLine = 400 // characters

// CodeBlock puts whole lines, up to limit bytes, in a Markdown code block, where markup, HTML and
// mentions do nothing. If it leaves lines out it says so, and then adds advice. It gives "" for no text.
func CodeBlock(language, text string, limit int, advice string) string {
	if text == "" {
		return ""
	}
	var body strings.Builder
	leftOut := 0
	for line := range strings.Lines(text) {
		line = shorten(strings.TrimSuffix(line, "\n"))
		if leftOut > 0 || body.Len()+len(line) >= limit {
			leftOut++
		} else {
			body.WriteString(line + "\n")
		}
	}
	fence := "```"
	for strings.Contains(body.String(), fence) {
		fence += "`"
	}
	block := "\n" + fence + language + "\n" + body.String() + fence + "\n"
	if leftOut > 0 {
		block += fmt.Sprintf("\nCut short by %s. %s\n", Count(leftOut, "line"), advice)
	}
	return block
}

func shorten(line string) string {
	count := 0
	for i := range line {
		count++
		if count > longestMarkdownLine {
			return line[:i] + " (cut short)"
		}
	}
	return line
}

// RelativePaths makes the paths in our own messages start from the working directory, for readers
// on other machines. It leaves alone those that share only the root with it. Give it no state's values.
func RelativePaths(text string) string {
	typed, err := os.Getwd()
	if err != nil {
		return text
	}
	resolved, _ := filepath.EvalSymlinks(typed) // a state's location has no links in it
	const separator = string(filepath.Separator)
	for _, dir := range []string{resolved, typed} {
		for up := ""; dir != "" && dir != filepath.Dir(dir); dir, up = filepath.Dir(dir), up+".."+separator {
			text = regexp.MustCompile(`(^|[\s("'])`+regexp.QuoteMeta(strings.ToValidUTF8(dir, "?")+separator)).ReplaceAllString(text, "${1}"+up)
		}
	}
	return text
}
