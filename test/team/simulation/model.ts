import { expect } from "bun:test";
import { fileOf, readVersions, UNITS } from "./code.ts";

/** A note that somebody wrote. It states the constraint `rule N`, and the dependency `assumes N`. */
interface Written {
  readonly unit: string;
  /** The edits that it is about. None for a note on code that no edit of the simulation made. */
  readonly edits: readonly number[];
  readonly clone: unknown;
  isRetired?: boolean;
}

const numberOf = (text) => Number(/\d+$/.exec(text)?.[0]);
const noteNumber = (region) => numberOf(region.semantic_dependencies[0].nature);

/** What was written, and the checks of what ultragit made of it. */
export class Model {
  readonly notes = new Map<number, Written>();
  /** Each note on each commit that has been checked. */
  readonly placements = new Set<string>();

  /** The edits that a commit adds to a function. */
  editsOf(clone, commit, unit) {
    const [after, before] = readVersions(
      clone,
      [commit, `${commit}^`].map((each) => `${each}:${fileOf(unit)}`),
    );
    return after[unit].filter((edit) => !before?.[unit].includes(edit));
  }

  /** Every stored note is on a commit that adds its edit, as far as this clone has the commit. Returns all that are stored. */
  checkPlacements(clone) {
    const lines = clone.run(["export"]).stdout.split("\n").filter(Boolean);
    const stored = lines.flatMap((line) => {
      const { commit_sha: commit, annotation } = JSON.parse(line);
      return annotation.regions.map((region) => ({ commit, number: noteNumber(region), file: region.file }));
    });
    const fresh = stored.filter(({ commit, number }) => !this.placements.has(`${commit} ${number}`));
    const versions = readVersions(
      clone,
      fresh.flatMap(({ commit, file }) => [`${commit}:${file}`, `${commit}^:${file}`]),
    );
    const misplaced = fresh.filter(({ commit, number }, index) => {
      const [after, before] = versions.slice(2 * index, 2 * index + 2);
      const { unit, edits } = this.notes.get(number);
      if (!after || edits.length === 0) return false;
      this.placements.add(`${commit} ${number}`);
      return !edits.some((edit) => after[unit].includes(edit) && !before?.[unit].includes(edit));
    });
    expect(misplaced.map((each) => ({ ...each, ...this.notes.get(each.number), clone: clone.dir }))).toEqual([]);
    return stored;
  }

  /**
   * Once every clone is on the same commit and has the same notes. Returns what became of the notes. `repairs` holds
   * each clone's last answer from `repair`.
   */
  checkOutcome(clones, repairs) {
    const [first] = clones;
    const landed = new Set(
      [...first.git("log", "-p", "--format=").matchAll(/^\+ {2}use\((\d+)\)/gm)].map(([, n]) => Number(n)),
    );
    const files = readVersions(
      first,
      UNITS.map((unit) => `HEAD:${fileOf(unit)}`),
    );
    const present = new Set(files.flatMap((units) => Object.values(units).flat()));
    const [stored] = clones.map((clone) => this.checkPlacements(clone));
    const isLanded = ({ edits }: Written) => edits.length === 0 || edits.some((edit) => landed.has(edit));

    // A note may wait for someone to place it only where no clone has a commit of it left to compare.
    const unplaced = new Set(repairs.get(first).unplaced.map(({ commit }) => commit));
    const isCommitGone = (commit) =>
      clones.every((clone) => clone.exec(["git", "cat-file", "-e", commit]).status !== 0);
    const inForce = new Set(first.json("read", ".", "--rev", "HEAD", "--max-regions", "0").regions.map(noteNumber));
    const waiting = new Set(
      [...this.notes].flatMap(([number, note]) => {
        const commits = stored.filter((each) => each.number === number).map(({ commit }) => commit);
        const isListed = isLanded(note) && !inForce.has(number) && commits.some((commit) => unplaced.has(commit));
        return isListed && commits.every(isCommitGone) ? [number] : [];
      }),
    );
    const expected = [...this.notes].filter(([number, note]) => isLanded(note) && !waiting.has(number));
    const abandoned = [...this.notes].filter(([, note]) => !isLanded(note));

    for (const clone of clones) {
      const { regions } = clone.json("read", ".", "--max-regions", "0");
      const [pending, attached] = [true, false].map((is) =>
        regions.filter(({ commit }) => (commit === "pending") === is),
      );
      const describe = (number, unit, rules) => `${number} ${unit} ${rules}`;
      expect(
        [...new Set(attached.map((each) => describe(noteNumber(each), each.ast_anchor.name, each.constraints)))].sort(),
      ).toEqual(
        expected
          .map(([number, { unit, isRetired }]) => describe(number, unit, isRetired ? "" : `rule ${number}`))
          .sort(),
      );
      for (const region of attached) {
        const { edits } = this.notes.get(noteNumber(region));
        const isUndone = !edits.some((edit) => present.has(edit));
        if (edits.length > 0)
          expect([noteNumber(region), region.status === "reverted"]).toEqual([noteNumber(region), isUndone]);
      }
      // The note of a discarded edit is listed where it was written, and that of a dropped commit is on that commit.
      const discarded = abandoned.filter(
        ([number, note]) => note.clone === clone && !stored.some((each) => each.number === number),
      );
      const listed = new Set(repairs.get(clone).warnings?.map((text) => Number(/"rule (\d+)"/.exec(text)?.[1])));
      expect(listed).toEqual(new Set(discarded.map(([number]) => number)));
      // A query shows it too, unless its worktree was removed.
      expect(pending.filter((each) => each.status !== "reverted" || !listed.has(noteNumber(each)))).toEqual([]);

      const ask = (...flags) => clone.json("deps", "lib.ts", "--max-results", "0", "--no-callers", ...flags);
      const [indexed, linear] = [ask(), ask("--no-index", "--scan-limit", "0")];
      expect([indexed.stats.scan_method, linear.stats.scan_method]).toEqual(["reverse_index", "linear"]);
      expect(indexed.dependents).toEqual(linear.dependents);
    }
    return { written: this.notes.size, inForce: expected.length, abandoned: abandoned.length, waiting: waiting.size };
  }
}
