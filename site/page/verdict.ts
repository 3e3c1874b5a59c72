// Judges an exercise by the rule, and in the words, of docs/lessons/exercise.

export interface Verdict {
  isRight: boolean;
  text: string;
}

// Blank lines do not count, since `print` and the end of a run space a map differently.
const linesOf = (text: string) => text.split("\n").filter((line) => line !== "");

export function judge(status: number, output: string, expected: string): Verdict {
  const notYet = (reason: string) => ({ isRight: false, text: `Not yet: ${reason}` });
  if (status !== 0) return notYet("your script fails.");
  const [yours, wanted] = [linesOf(output), linesOf(expected)];
  const wrong = wanted.findIndex((line, index) => line !== yours[index]);
  if (wrong >= 0) return notYet(`line ${wrong + 1} should be\n${wanted[wrong]}`);
  if (yours.length > wanted.length)
    return notYet(`the output should end after line ${wanted.length}.`);
  return { isRight: true, text: "Right." };
}
