package setup

import (
	"context"
	"slices"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/sign"
	"github.com/git-pdca/gh-pdca/internal/suggest"
)

// RemoveSigner commits the signers without some keys, and keeps every other line as it is.
// who is a person's name, for all their keys, or one key's fingerprint or file.
func (s *Setup) RemoveSigner(ctx context.Context, who string) (removed, left sign.Signers, err error) {
	data, err := s.Read(record.FileSigners)
	if err != nil {
		return nil, nil, err
	}
	if _, err := sign.ParseSigners(data); err != nil {
		return nil, nil, err
	}
	fingerprint := who
	if key, err := sign.ReadKey(who); err == nil {
		fingerprint = sign.Signer{Key: key.Public}.Fingerprint()
	}
	meant := func(s sign.Signer) bool { return strings.EqualFold(s.Name, who) || s.Fingerprint() == fingerprint }
	kept := []byte{}
	for line := range strings.Lines(string(data)) {
		listed, _ := sign.ParseSigners([]byte(line)) // The whole file has parsed.
		if slices.ContainsFunc(listed, meant) {
			removed = append(removed, listed...)
		} else {
			kept, left = append(kept, line...), append(left, listed...)
		}
	}
	if len(removed) == 0 {
		var names []string
		for _, signer := range left {
			names = append(names, signer.Name)
		}
		return nil, nil, fault.Usagef("%s on this branch has no signer %q%s",
			record.FileSigners, who, suggest.Hint(who, names))
	}
	s.Files[record.FileSigners] = kept
	_, err = s.Commit(ctx, "Remove the signer "+removed[0].Name)
	return removed, left, err
}
