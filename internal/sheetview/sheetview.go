// Package sheetview draws a sheet in a browser. It gives a page the script, the
// style and the data; the page itself, and any server, belong to the caller.
//
// The script defines three names, and js/show.js describes the host:
//
//	showSheet(container, data, host)  draws Data, and returns {update(data), destroy()}
//	showProse(html)                   returns the element for what Markdown rendered
//	toggleTheme()                     switches between light and dark, and remembers it
package sheetview

import (
	"embed"
	"io/fs"
	"slices"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/render"
	"github.com/git-pdca/gh-pdca/internal/sheet"
)

//go:embed js/*.js css/*.css
var assets embed.FS

// Script returns the view's JavaScript. It asks the network for nothing, and puts no markup or style attribute
// into the page, so a policy that allows only its hash is enough. On loading, it applies the remembered theme.
func Script() string {
	const names = "{showSheet, showProse, toggleTheme}"
	return "const " + names + " = (() => {\n'use strict';\n" + joinAssets("js") + "return " + names + ";\n})();\n"
}

// Style returns the view's CSS. It sets the theme's variables on :root, for the rest of the page too.
// Every other rule holds only within a sheet.
func Style() string { return joinAssets("css") }

// joinAssets joins a directory's files in the order of their names.
func joinAssets(dir string) string {
	var all strings.Builder
	// What is embedded can always be read.
	files, _ := fs.ReadDir(assets, dir)
	for _, file := range files {
		text, _ := fs.ReadFile(assets, dir+"/"+file.Name())
		all.Write(text)
	}
	return all.String()
}

// Data is a sheet as showSheet takes it, once it is encoded as JSON.
type Data struct {
	*sheet.Sheet
	// Asked stands in for the sheet's own, which is Markdown.
	Asked []Section `json:"asked"`
	// Gates stands in for the sheet's own, whose output may have a terminal's colours.
	Gates []sheet.Gate `json:"gates,omitempty"`
}

// Section is a field of the brief, or a document, rendered.
type Section struct {
	Title string `json:"title"`
	HTML  string `json:"html"`
	// Folded is set for a field that only tells the tool how to work. It is shown on request.
	Folded bool `json:"folded,omitempty"`
}

func isBookkeeping(title string) bool {
	fields := []record.Field{
		record.FieldSlug, record.FieldTarget, record.FieldDisposition, record.FieldKind, record.FieldDifficulty,
		record.FieldModel, record.FieldTestFile, record.FieldArtifact, record.FieldConflictsWith, record.FieldTicket,
		record.FieldWorkItem, record.FieldTasks, record.FieldPreset, record.FieldTier, record.FieldContract,
		record.FieldPlanEntry,
	}
	return slices.ContainsFunc(fields, func(f record.Field) bool { return strings.EqualFold(string(f), title) })
}

// DataOf returns what showSheet needs to draw s.
func DataOf(s *sheet.Sheet) *Data {
	data := &Data{Sheet: s, Asked: make([]Section, len(s.Asked))}
	for i, section := range s.Asked {
		data.Asked[i] = Section{
			Title:  section.Title,
			HTML:   Markdown(section.Text),
			Folded: isBookkeeping(section.Title),
		}
	}
	for _, gate := range s.Gates {
		gate.Output = render.Terminal(gate.Output)
		data.Gates = append(data.Gates, gate)
	}
	return data
}
