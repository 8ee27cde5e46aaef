package act

import (
	"cmp"
	"math"
	"slices"
)

const (
	// unit is the length of a vector. Weights are whole numbers, so that sums do not depend on their order.
	unit = 1 << 10
	// window is how many earlier texts with the same term a text is compared with. It keeps the work linear.
	window = 64
	// maxLinks is how many of its nearest earlier texts a text is linked to.
	maxLinks = 8
	// minShared is how many terms two texts must share, unless they have no others.
	minShared = 3
)

// vector is a text as TF-IDF has it: each term weighs more the fewer texts have it.
type vector []weight

type weight struct{ term, value int }

func cosine(dot int) float64 { return float64(dot) / (unit * unit) }

// vectorsOf returns a vector for each text, and the number of terms in all.
func vectorsOf(texts []string) (vectors []vector, terms int) {
	var textsWith []int
	number := map[string]int{}
	for _, text := range texts {
		stems := termsOf(text)
		v := make(vector, len(stems))
		for i, stem := range stems {
			term, known := number[stem]
			if !known {
				term, number[stem] = len(textsWith), len(textsWith)
				textsWith = append(textsWith, 0)
			}
			textsWith[term]++
			v[i].term = term
		}
		vectors = append(vectors, v)
	}
	// Among a few texts, a term is not commonplace because they all have it.
	const imagined = 100
	rarity := make([]float64, len(textsWith))
	for term, n := range textsWith {
		rarity[term] = math.Log(1 + float64(len(texts)+imagined)/float64(n+1))
	}
	for _, v := range vectors {
		squares := 0.0
		for _, w := range v {
			squares += rarity[w.term] * rarity[w.term]
		}
		for i, w := range v {
			v[i].value = int(math.Round(unit * rarity[w.term] / math.Sqrt(squares)))
		}
	}
	return vectors, len(textsWith)
}

// link joins two texts that may belong together.
type link struct{ a, b, dot int }

// linksOf finds each text's nearest neighbours through an inverted index, and returns the closest pairs first.
func linksOf(vectors []vector, terms int) []link {
	type posting struct{ text, value int }
	var (
		links, nearest []link
		met            []int
	)
	index, dots, shared := make([][]posting, terms), make([]int, len(vectors)), make([]int, len(vectors))
	closestFirst := func(x, y link) int { return cmp.Or(y.dot-x.dot, x.b-y.b, x.a-y.a) }
	for b, v := range vectors {
		met, nearest = met[:0], nearest[:0]
		for _, w := range v {
			earlier := index[w.term]
			for _, p := range earlier[max(0, len(earlier)-window):] {
				if shared[p.text] == 0 {
					met = append(met, p.text)
				}
				shared[p.text]++
				dots[p.text] += w.value * p.value
			}
			index[w.term] = append(earlier, posting{b, w.value})
		}
		for _, a := range met {
			if shared[a] >= min(minShared, max(len(v), len(vectors[a]))) && cosine(dots[a]) >= minSimilarity {
				nearest = append(nearest, link{a, b, dots[a]})
			}
			shared[a], dots[a] = 0, 0
		}
		slices.SortFunc(nearest, closestFirst)
		links = append(links, nearest[:min(len(nearest), maxLinks)]...)
	}
	slices.SortFunc(links, closestFirst)
	return links
}
