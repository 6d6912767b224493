"""How often the ten nearest on the topic map share a topic, on model-written Japanese replies.

Run as `python tests/benchmarks/japanese_topics.py`. No sentence names its topic, and all topics share
their openings, asides and closings, which are over half of the text.
"""

import random
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.spatial.distance import cdist

from grayzone import Project
from grayzone.maps.embedding import DEFAULT_MODEL
from grayzone.project.mapping import MapCalls

TOPICS = {
    "cooking": """
        玉ねぎは弱火でじっくり炒めると甘みが出ます。 カレーのルーは火を止めてから溶かしてください。
        昆布は沸騰する直前に鍋から取り出します。 鶏肉は皮を下にしてフライパンで焼きましょう。
        味噌を入れた後は煮立たせないようにします。 パスタを茹でるお湯には塩を多めに加えます。
        天ぷらの衣は冷水でさっくり混ぜるのがコツです。 魚の臭みは生姜と酒で抑えられます。
        お米は三十分ほど水に浸してから炊きます。 オーブンは生地を入れる前に予熱しておきます。
        煮物は冷める間に味が染み込みます。 卵焼きには砂糖と醤油を少し足してください。
        葉物の野菜は最後に加えると食感が残ります。 余ったスープは小分けにして冷凍できます。""",
    "travel": """
        新幹線の指定席は連休の前に埋まりがちです。 パスポートの有効期限を出発前に確かめましょう。
        京都のお寺は朝早く回ると空いています。 ホテルは駅の近くに取ると移動が楽になります。
        空港には搭乗の二時間前までに着いてください。 大きなスーツケースはコインロッカーに預けられます。
        北海道を巡るならレンタカーが向いています。 温泉旅館は平日のほうが安く泊まれます。
        離島へのフェリーは天候によって欠航します。 市内の観光にはバスの一日乗車券が使えます。
        国によっては入国にビザが求められます。 紅葉の名所は十一月の週末が最も混みます。
        乗り継ぎ便では時差も考えて日程を組みます。 現地のガイド付きツアーに参加する手もあります。""",
    "computers": """
        ルーターを再起動すると接続が戻ることがあります。 エラーのログから原因の行を探してください。
        変数は使う前に初期化しておきます。 データベースに索引を付けると検索が速くなります。
        パスワードはハッシュ化して保存しましょう。 古いドライバーは最新版に更新してください。
        メモリが足りないとアプリが強制終了します。 変更はこまめにGitへコミットします。
        ブラウザのキャッシュを消すと表示が直ります。 長い関数は分割するとテストしやすくなります。
        サーバーのポートが開いているか調べます。 ファイルは定期的にクラウドへバックアップします。
        ライブラリは仮想環境にインストールします。 無線LANが遅いときは周波数帯を切り替えます。""",
    "health": """
        熱が三日以上続くなら内科を受診してください。 寝る前のカフェインは睡眠を浅くします。
        血圧は毎朝同じ時間に測りましょう。 処方された薬は自己判断でやめないでください。
        腰の痛みには軽いストレッチが効くことがあります。 めまいや吐き気は脱水の兆候かもしれません。
        インフルエンザのワクチンは重症化を防ぎます。 頭痛が急に強まったら救急車を呼びます。
        毎日のウォーキングは血糖値を下げます。 花粉症の症状は抗ヒスタミン剤で和らぎます。
        傷口は流水で洗ってから保護します。 咳が長引く場合はレントゲン検査を受けます。
        強いストレスは胃の不調につながります。 禁煙すると心臓や肺への負担が減ります。""",
    "money": """
        投資信託は手数料の低いものを選びましょう。 住宅ローンの変動金利は将来上がる恐れがあります。
        給料の一部を先に貯金へ回してください。 株式と債券に分散するとリスクが下がります。
        副業の所得には確定申告が要る場合があります。 クレジットカードのリボ払いは利息が高くつきます。
        年金は受給を遅らせると月額が増えます。 家計簿をつけると無駄な支出が見えてきます。
        外貨預金は為替によって元本を割ります。 半年分の生活費は銀行口座に残しておきます。
        配当を再投資すれば複利が働きます。 物価が上がると現金の価値は目減りします。
        借金は利率の高い順に返済します。 控除を申請すれば税金の一部が戻ります。""",
}
OPENINGS = """
    ご質問ありがとうございます。 はい、喜んでお手伝いします。 承知しました。順番に説明します。
    いい質問ですね。 AIとして、一般的な情報をお伝えします。 いくつかポイントをご紹介します。
    お困りのようですね。以下を参考にしてください。 申し訳ありませんが、詳しい状況は分かりかねます。"""
ASIDES = """
    状況によって最適な方法は異なります。 まずは基本を押さえることが大切です。 焦らず一つずつ進めましょう。
    次の点にも注意が必要です。 これは多くの方が見落とすところです。 無理のない範囲で試してみてください。"""
CLOSINGS = """
    お役に立てれば幸いです。 他にもご質問があれば、お気軽にどうぞ。 必要に応じて専門家にご相談ください。
    最新の情報もあわせてご確認ください。 うまくいくことを願っています。 以上、参考になさってください。"""


def replies(count=400, seed=0):
    chance = random.Random(seed)
    for at in range(count):
        topic = list(TOPICS)[at % len(TOPICS)]
        body = chance.sample(TOPICS[topic].split(), chance.randint(1, 2))
        own = set(body)
        body += chance.sample(ASIDES.split(), chance.randint(0, 2))
        chance.shuffle(body)
        if chance.random() < 0.3:
            body = [f"\n{number}. {each}" for number, each in enumerate(body, 1)]
        yield "".join([chance.choice(OPENINGS.split()), *body, chance.choice(CLOSINGS.split())]), topic, own


def main():
    frame = pd.DataFrame(replies(), columns=["response", "topic", "own"]).drop_duplicates("response")
    topics = frame.topic.to_numpy()
    # Replies that share a sentence on their topic can be matched without knowing any Japanese.
    overlapping = np.array([[bool(first & second) for second in frame.own] for first in frame.own])
    with tempfile.TemporaryDirectory() as folder:
        frame[["response"]].to_csv(source := Path(folder) / "replies.csv", index=False)
        with Project.create(Path(folder) / "replies.grayzone", [source], response="response") as project:
            maps = MapCalls.of(project).maps
            for model in (None, DEFAULT_MODEL):
                project.compute_map("topic", model=model)
                shown = maps.finished_map("topic")
                print(f"{maps.embedding_model}, {len(frame)} replies")
                for name, left_out in (
                    ("All", np.eye(len(frame), dtype=bool)),
                    ("No sentence shared", overlapping),
                ):
                    nearest = np.where(left_out, np.inf, cdist(shown.xy, shown.xy)).argsort(axis=1)[:, :10]
                    print(f"{name}: {np.mean(topics[nearest] == topics[:, None]):.1%}")
                print(" / ".join(region.name for region in shown.named_regions), flush=True)


if __name__ == "__main__":
    main()
