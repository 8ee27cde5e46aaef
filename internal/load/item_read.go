package load

import (
	"context"
	"fmt"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/intake"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/verdict"
)

// readItem reads a work item's snapshot: its directory, the target and the
// ledger. Unless the forge was asked, the decisions given there are the
// ledger's, and of those only what fromLedger keeps.
func readItem(ctx context.Context, v *View, fromLedger func([]*record.Decision) []*record.Decision) (err error) {
	l, s := v.Loop, v.Snapshot
	s.Graph, s.Item = record.WorkItemLoop, &verdict.Item{}
	if s.Diff, err = l.Repo.Diff(l.MergeBase.Tree, l.Branch.Tip.Tree); err != nil {
		return err
	}
	if err := readItemFiles(l, v); err != nil {
		return err
	}
	if err := verifyItem(ctx, v); err != nil {
		return err
	}
	if err := readInnerLoops(ctx, l, s); err != nil {
		return err
	}
	if !l.Outside.Asked {
		reported, err := reportedDecisions(l)
		if err != nil {
			return err
		}
		s.Attested = fromLedger(reported)
	}
	s.Binding.Change, s.Tree = s.Item.Content(l.ID), s.Item.Code(l.ID)
	s.Item.Settled = verdict.Settled(s)
	readItemGates(l, s)
	relaxForRehearsal(l, s)
	if s.Item.Settled {
		return nil
	}
	if err := l.ReadOutlines(s.Item); err != nil {
		return err
	}
	if err := readTaskWork(l, s.Item); err != nil {
		return err
	}
	return readOwnRepo(l, s.Item)
}

// reportedDecisions returns the decisions given on the forge, as the ledger's last report has them.
func reportedDecisions(l *Loop) ([]*record.Decision, error) {
	book, err := l.Project.Ledger()
	if err != nil {
		return nil, err
	}
	last, err := book.Standing(l.ID)
	if last == nil {
		return nil, err
	}
	return last.Attested, nil
}

// readOwnRepo names this repository, if the documents declare any.
func readOwnRepo(l *Loop, item *verdict.Item) error {
	if len(item.Repos()) == 0 {
		return nil
	}
	url, err := l.Repo.Config("remote." + gitstate.OriginName + ".url")
	if err != nil {
		return err
	}
	// An origin that is not on a forge is no declared repository.
	if repo, err := l.Project.Connector.Locate(url); err == nil {
		item.Repo = repo.String()
	}
	return nil
}

// readItemFiles lists the item's documents and evidence, and reads its records.
func readItemFiles(l *Loop, v *View) error {
	item := v.Snapshot.Item
	v.Records, item.Documents = gitstate.Listing{}, map[string]verdict.Document{}
	err := l.Repo.Walk(l.Tree(), l.Dir(), func(name string, e gitstate.Entry) bool {
		inEvidence := strings.HasPrefix(name+"/", record.DirEvidence+"/")
		switch {
		case e.Mode == record.ModeFile && record.IsRecordFile(name):
			v.Records[name] = e.ID
		case record.DocumentNamed(name) != nil:
			item.Documents[name] = documentOf(e)
		case inEvidence && !e.IsTree() && e.ID != gitstate.BlobID(nil):
			item.Evidence = append(item.Evidence, record.FileChange{Path: name, NewMode: e.Mode, New: e.ID})
		}
		return inEvidence || e.IsTree() && record.IsRecordDir(name)
	})
	if err != nil {
		return err
	}
	files, err := readRecords(l, v.Records)
	if err != nil {
		return err
	}
	parse(v, files)
	return readFolder(l, v.Snapshot)
}

// ReadOutlines parses a work item's documents. Load leaves that out for one that is settled.
func (l *Loop) ReadOutlines(item *verdict.Item) error {
	listing := gitstate.Listing{}
	for name, doc := range item.Documents {
		if doc.Err != nil {
			continue
		}
		if item.Folder.KindOf(name).IsSupportedBy(name) {
			continue
		}
		doc.Outline = l.outlines.get(doc.Blob)
		item.Documents[name] = doc
		if doc.Outline == nil {
			listing[name] = doc.Blob
		}
	}
	files, err := l.Repo.Read(listing, nil)
	if err != nil {
		return fmt.Errorf("read the documents of %s: %w", l.ID.Short(), err)
	}
	for name, data := range files {
		doc := item.Documents[name]
		doc.Outline, doc.Err = intake.Outline(data)
		l.outlines.put(doc.Blob, doc.Outline)
		item.Documents[name] = doc
	}
	return nil
}
