"""The SDP paper's recipe: the U-Net of Ho et al. 2020, noise prediction, and one model per fault class."""

from collections.abc import Sequence
from typing import Any

import torch
from diffusers import UNet2DModel
from torch import Tensor
from torch.utils._triton import has_triton

from fd.augment.ddpm import Ddpm


class PaperDdpm(Ddpm):
    per_class = True

    def make_unet(self, channels: int, widths: Sequence[int]) -> UNet2DModel:
        # Attention at the third level, which is 16 x 16 for the paper's 64 x 64 images.
        kinds = ["Attn" if level == 2 else "" for level in range(len(widths))]
        return UNet2DModel(
            in_channels=channels,
            out_channels=channels,
            block_out_channels=list(widths),
            down_block_types=[f"{kind}DownBlock2D" for kind in kinds],
            up_block_types=[f"{kind}UpBlock2D" for kind in reversed(kinds)],
            layers_per_block=2,
            attention_head_dim=None,
            dropout=0.1,
        )

    def observe(self, images: Tensor, labels: Tensor) -> None:
        """The paper scales pixels to [-1, 1] whatever the data, as an unfitted Gaussianiser does."""

    def on_train_start(self) -> None:
        super().on_train_start()
        compiles = self.device.type == "cuda" and has_triton()  # Windows and old cards have none
        if compiles and self.total_steps >= 5000:  # below that, compiling saves nothing
            self.unet.compile()

    def configure_optimizers(self) -> Any:
        return torch.optim.Adam(self.unet.parameters(), self.lr, fused=True)
