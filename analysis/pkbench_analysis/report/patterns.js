// What a reader types to choose workloads or rows. Explore and Results read it alike.
"use strict";

// Spaces and commas part words, but not in `1 KB`, `1,024` or `[a,b]`.
function typedWords(typed) {
  const joined = typed
    .toLowerCase()
    .replace(/(^|[\s,])([\d.]+)\s+([kmg]i?b|b)(?=$|[\s,])/g, "$1$2$3")
    .replace(/(?<!\S)\d{1,3}(,\d{3})+(?!\S)/g, (number) => number.replaceAll(",", ""));
  return joined.split(/\s+|,(?![^[]*\])/).filter(Boolean);
}

function isPattern(word) {
  return /[*?]|\[.+\]/.test(word);
}

// As -w matches, with *, ? and [...]. A plain word matches any part of a name.
function nameTest(word) {
  if (!isPattern(word)) return (name) => name.toLowerCase().includes(word);
  const pieces = word.match(/\[!?[^\]]+\]|[^]/g);
  const fits = (piece, letter) => {
    if (piece.length === 1) return piece === "?" || piece === letter;
    const negated = piece[1] === "!";
    const ranges = piece.slice(1 + negated, -1).match(/.-.|./g) ?? [];
    return ranges.some((range) => range[0] <= letter && letter <= range.at(-1)) !== negated;
  };
  return (name) => {
    const letters = name.toLowerCase();
    // Whether the pieces so far match the name's first 0, 1, 2... letters.
    let reached = Array.from({ length: letters.length + 1 }, (_, count) => count === 0);
    for (const piece of pieces) {
      const first = reached.indexOf(true);
      if (first < 0) break;
      reached = reached.map((_, count) =>
        piece === "*" ? count >= first : count > 0 && reached[count - 1] && fits(piece, letters[count - 1]),
      );
    }
    return reached.at(-1) || letters === word;
  };
}

// The bytes of a word such as `1kb`, or null.
function typedSize(word) {
  const found = word.match(/^(\d+(?:\.\d+)?)(?:b|([kmg])(?:i?b)?)$/);
  return found && found[1] * 1024 ** (found[2] ? "kmg".indexOf(found[2]) + 1 : 0);
}

function quoted(words) {
  return words.map((word) => `“${word}”`).join(", ");
}
