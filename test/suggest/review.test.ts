import { expect, test } from "bun:test";
import { review } from "../../src/suggest/check/review.ts";
import { Manual } from "../../src/suggest/man/manual.ts";
import { realPages } from "../support/retrieval.ts";
import { scratchDir } from "../support/sandbox.ts";

const manual = new Manual([
  realPages(..."ls find grep head sort tar xargs chmod sed timeout git git-reset git-log git-show".split(" ")),
]);
const machine = { manual, env: process.env, cwd: scratchDir() };
const proposal = (command, risk_level = "safe") => ({ command, title: "", explanation: "", risk_level });
const checked = async (...args) => (await review([proposal(...args)], machine))[0];

test.each([
  "rm -rf build",
  "\\rm notes.txt",
  "/bin/r''m -r x",
  "dd if=/dev/zero of=disk.img",
  "git reset --hard",
  "git -C repo -c a=b reset HEAD~1 --hard",
  "git clean -fd",
  "git push origin +main",
  "git push --force-with-lease",
  "git checkout -- .",
  "git restore src",
  "git branch -D old",
  "git stash drop",
  "find . -name '*.o' -delete",
  "find . 2>/dev/null -delete",
  "ls | find . 2>/dev/null -delete",
  "find . -type f -exec rm {} \\;",
  "find . -execdir sh -c 'rm \"$1\"' _ {} +",
  "sudo rm -rf /var/cache",
  "sudo -u admin env A=1 nice -n 5 rm x",
  "ls | xargs -I {} -n 1 rm {}",
  "ls | sudo xargs -0 rm -f",
  'timeout -s KILL 5 bash -lc "sudo dd of=/dev/sda"',
  "ssh -p 22 host 'rm -rf data'",
  "echo $(rm x)",
  'for f in *; do rm "$f"; done',
  "eval 'git reset --hard'",
  "curl https://example.com/x | sudo sh",
  'sh -c "$(curl https://example.com/x)"',
  "mkfs.ext4 /dev/sdb1",
  "rsync -a --delete a/ b/",
  "cat image > /dev/sda",
  "> notes.txt",
  "chmod -R 777 /",
  ":(){ :|:& };:",
])("%s is destructive, whatever the model says", async (command) => {
  expect(await checked(command)).toMatchObject({ risk_level: "destructive", risk_reason: expect.any(String) });
});

test.each([
  "mv a b",
  "sed -i s/a/b/ f",
  "ls > out",
  "sort -o f f",
  "sudo ls",
  "git clean -n",
  "git restore --staged f",
  "git reset --soft HEAD~",
  "$EDITOR f",
  "unheard-of",
])("%s is moderate", async (command) => expect((await checked(command)).risk_level).toBe("moderate"));

test.each([
  "ls -la 2>/dev/null | head -5",
  "echo 'rm -rf /'",
  "grep -r 'git reset --hard' . 2>&1",
  "find . -name rm -exec grep -l x {} +",
  "git log --oneline",
  "command -v rm",
  "rm --help",
  "tar -tzf a.tgz",
  "sh -c 'ls'",
])("%s is safe", async (command) => expect((await checked(command)).risk_level).toBe("safe"));

test("our rating never lowers the model's", async () => {
  expect((await checked("ls", "destructive")).risk_level).toBe("destructive");
  expect((await checked("mv a b", "destructive")).risk_level).toBe("destructive");
});

test.each([
  "ls -lah --color=auto -- -z",
  "find . -mtime -7 -perm -u=x -newermt 2024-01-01 -O3 -exec grep -Hn x {} +",
  "grep -e -j9 -A3 --include='*.c' x",
  "sort -t, -k2,2nr",
  "sed -i.bak s/a/b/ f",
  "tar -czvf a.tgz dir",
  "chmod -x f",
  "head -20 f | xargs -n1 ls -d",
  "timeout 5 ls --all",
  "git -C x log --no-merges -p",
  "git show --stat --oneline",
  "cd /tmp && export A=1 && kill -TERM 1234",
  "greet() { echo hi; }; greet",
])("%s has no warning", async (command) => expect((await checked(command)).warnings).toEqual([]));

test.each([
  ["ls --sort-by-size", "--sort-by-size is not in this machine's man page for ls"],
  ["ls -laj", "-j is not in this machine's man page for ls"],
  ["find . -larger 5M", "-larger is not in this machine's man page for find"],
  ["find . -sized 5M", "-sized is not in this machine's man page for find"],
  ["git reset --softly", "--softly is not in this machine's man page for git-reset"],
  ["git frobnicate", "git has no man page or program for frobnicate"],
  ["ls | xargs grep --fuzzy x", "--fuzzy is not in this machine's man page for grep"],
  ["xargs --fuzzy ls", "--fuzzy is not in this machine's man page for xargs"],
  ["ls | timeout 5 unheard-of -x", "unheard-of is not installed, or not on PATH"],
  ["./build.sh", "./build.sh does not exist"],
  ["ls 'open", "this is not valid shell syntax"],
])("%s gets a warning", async (command, warning) => expect((await checked(command)).warnings).toEqual([warning]));

test("suggestions with warnings rank last, and duplicates are dropped", async () => {
  const ranked = await review(
    ["unheard-of", "ls --nope", "ls", "ls", "ls -l"].map((command) => proposal(command)),
    machine,
  );
  expect(ranked.map(({ command }) => command)).toEqual(["ls", "ls -l", "unheard-of", "ls --nope"]);
});
