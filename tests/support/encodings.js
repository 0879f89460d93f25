// One sentence in each of several encodings from before Unicode. Node cannot write these, so the bytes are spelt out.
const sample = (text, base64) => ({ text, bytes: Buffer.from(base64, "base64") });

export const OLDER_ENCODINGS = {
  GBK: sample(
    "灯塔的猫每天晚上都坐在窗边，看着海上的船一艘一艘地回来。",
    "tcbL/rXEw6jDv8zsze3Jz7a81/jU2rSwsd+jrL+018W6o8nPtcS0rNK7y9LSu8vStdi72MC0oaM=",
  ),
  Big5: sample(
    "燈塔的貓每天晚上都坐在窗邊，看著海上的船一艘一艘地回來。",
    "v0+28Kq6v9+oQ6TRsd+kV7Ojp6SmYrWhw+ShQazdtduu/KRXqrqy7qRAv7SkQL+0pmGmXqjToUM=",
  ),
  "Shift JIS": sample(
    "灯台の猫は毎晩窓のそばに座って、帰ってくる船を見ていました。",
    "k5SR5ILMlEyCzZaIlNORi4LMgruCzoLJjcCCwYLEgUGLQYLBgsSCrYLpkUSC8IypgsSCooLcgrWCvYFC",
  ),
  "EUC-KR": sample(
    "등대의 고양이는 밤마다 창가에 앉아 돌아오는 배를 바라보았다.",
    "te6068DHILDtvufAzLTCILnjuLa02SDDorChv6Egvsm+xiC1ub7Gv8C0wiC56LimILnZtvO6uL7StNku",
  ),
  "Windows-1251": sample(
    "Кошка сидела на окне и смотрела, как возвращаются корабли.",
    "yu746uAg8ejk5evgIO3gIO7q7eUg6CDx7O7y8OXr4Cwg6uDqIOLu5+Lw4Png/vLx/yDq7vDg4evoLg==",
  ),
};
