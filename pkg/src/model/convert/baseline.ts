// How alike a model finds texts that have nothing to do with each other. It differs widely between models.

import type { Script } from "../embedder.js";
import type { BuiltModel } from "../encoder.js";

/** For each language, questions and then statements, no two on the same subject. */
const UNRELATED: Partial<Record<Script, [string[], string[]]>> = {
  latin: [
    [
      "When does my passport expire?",
      "Which chess opening did you suggest?",
      "What is my sister's job?",
      "How much was the electricity bill?",
      "Why did the build fail on Tuesday?",
      "Who wrote the novel that I liked?",
    ],
    [
      "I planted tomatoes along the south fence this spring.",
      "The dentist says that I grind my teeth at night.",
      "We finally bought a second-hand piano.",
      "Let the dough rest for an hour before you shape it.",
      "My bicycle has a flat tyre again.",
      "Octopuses can change colour in less than a second.",
    ],
  ],
  han: [
    [
      "我的护照什么时候到期？",
      "你建议过哪种象棋开局？",
      "我姐姐是做什么工作的？",
      "上次电费交了多少钱？",
      "星期二的程序为什么出错？",
      "我喜欢的那本小说是谁写的？",
    ],
    [
      "今年春天我在院子里种了番茄。",
      "牙医说我晚上睡觉会磨牙。",
      "我们终于买了一架二手钢琴。",
      "面团要先醒一个小时再整形。",
      "我的自行车又爆胎了。",
      "章鱼不到一秒就能变色。",
    ],
  ],
};

/** The mean cosine of a question and a statement in one language, or nothing if the model reads none of these. */
export function measureBaseline({ embedOne }: BuiltModel, scripts: Script[]): number | undefined {
  const cosines = scripts.flatMap((script) => {
    const [questions = [], statements = []] = UNRELATED[script] ?? [];
    const passages = statements.map((text) => embedOne(text, "passage"));
    return questions
      .map((text) => embedOne(text, "query"))
      .flatMap((query) => passages.map((passage) => query.reduce((sum, value, i) => sum + value * passage[i]!, 0)));
  });
  if (cosines.length === 0) return undefined;
  const mean = cosines.reduce((sum, cosine) => sum + cosine) / cosines.length;
  return Math.min(95, Math.max(0, Math.round(100 * mean))) / 100;
}
