package record

import (
	"slices"
	"strings"
)

// Patterns returns globs, as .gitattributes reads them, for the record files below the records directory.
// A glob cannot repeat a class of characters, so except lists what they match although it is no record.
func Patterns() (match, except []string) {
	const (
		name    = "[A-Za-z0-9]*"
		notName = "*[!A-Za-z0-9._-]*"
		archive = iterationPrefix + "[1-9]*/"
	)
	review := DirReviews + "/" + name + ".json"
	inBundle := slices.Concat(loopFiles, briefFiles, attemptFiles, []string{review})
	for _, kind := range decisionKinds {
		stem := DirDecisions + "/" + strings.Repeat("[0-9]", 4) + "-" + string(kind)
		inBundle = append(inBundle, stem+".json", stem+"-"+strings.Repeat("[0-9a-f]", decisionTagLength)+".json")
	}
	for _, file := range slices.Concat(briefFiles, attemptFiles, []string{review, FileCarryForward}) {
		inBundle = append(inBundle, archive+file)
	}
	loops := name + "/" + LoopsDir + "/"
	for _, dir := range []string{name + "/", loops + name + "/", loops + name + "__*/" + name + "/"} {
		for _, file := range inBundle {
			match = append(match, dir+file)
		}
	}
	reviews := "**/" + DirReviews + "/"
	return match, []string{
		reviews + notName + ".json", reviews + "*..*json", reviews + "*.lock.json",
		"**/" + iterationPrefix + "*[!0-9]*/**", "**/" + notName + "/**",
	}
}

// Names returns a short glob for each kind of record file, for tools that need not tell where a bundle ends.
func Names() []string {
	return slices.Concat(briefFiles, attemptFiles, loopFiles,
		[]string{FileCarryForward, DirReviews + "/*.json", DirDecisions + "/[0-9]*.json"})
}
