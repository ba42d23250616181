package view

import (
	"io/fs"
	"regexp"
	"strings"
	"testing"
)

func TestFilesAreSmallAndWriteNoMarkup(t *testing.T) {
	// The first of these would end the element that a file is put in, and the others make code of text.
	unsafe := regexp.MustCompile(`(?i)</script|</style|<!--|(inner|outer)HTML|insertAdjacentHTML|\beval\(`)
	names, _ := fs.Glob(files, "web/*")
	total := 0
	for _, name := range names {
		text := read(strings.TrimPrefix(name, "web/"))
		total += len(text)
		if found := unsafe.FindString(text); found != "" {
			t.Errorf("%s holds %s", name, found)
		}
	}
	if total == 0 || total > 150_000 {
		t.Errorf("the files take %d bytes", total)
	}
}

func TestPagesNeedNothingElse(t *testing.T) {
	unlinked := regexp.MustCompile(`(?m)^(import|export) .*|<script[^>]* src=`)
	for _, page := range []Page{Chat(), Console(), Locked()} {
		if found := unlinked.FindString(page.HTML); found != "" {
			t.Errorf("a page holds %s", found)
		}
	}
}
